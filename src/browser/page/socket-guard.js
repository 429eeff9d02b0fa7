// In the page's own world, and in its workers. A socket to a host that is not trusted with every secret is a stand-in,
// which asks before it connects and before each message.

/** @param {[string, number | null][]} trusted Host patterns, each with its only port. */
const guardSockets = (trusted) => {
  const page = /** @type {any} */ (globalThis);
  const { apply, construct } = Reflect;
  const [ask, Socket, stringify] = [page.skillwatchMaySend, WebSocket, JSON.stringify];
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  delete page.skillwatchMaySend;
  // A service worker is attached twice: by the browser, and by its page.
  const once = Symbol.for("skillwatch.socket-guard");
  if (page[once]) return;
  Object.defineProperty(page, once, { value: true });

  /** @type {Map<number, (may: boolean) => void>} */
  const asked = new Map();
  let lastId = 0;
  addEventListener("skillwatch:may-send", (event) => {
    const [id, may] = /** @type {CustomEvent} */ (event).detail;
    asked.get(id)?.(may);
    asked.delete(id);
  });

  /** @param {string} url @param {string | Blob} data @returns {Promise<boolean>} */
  async function maySend(url, data) {
    const content = (typeof data === "string" ? data : await data.text()).replace(/\p{Surrogate}/gu, "");
    return new Promise((resolve) => {
      asked.set(++lastId, resolve);
      ask(stringify({ id: lastId, url, content }));
    });
  }

  /** @type {WeakMap<object, Promise<unknown>>} */
  const queues = new WeakMap();
  /** @param {object} socket @param {() => unknown} act */
  const inTurn = (socket, act) => void queues.set(socket, (queues.get(socket) ?? Promise.resolve()).then(act).catch(() => {}));

  /** A buffer is copied, as the page may reuse it at once. @param {object} socket @param {string} url @param {any} data @param {(data: any) => void} send */
  function sendIfAllowed(socket, url, data, send) {
    const isBytes = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const copy = isBytes || data instanceof Blob ? new Blob([/** @type {BlobPart} */ (data)]) : String(data);
    const answer = maySend(url, copy);
    inTurn(socket, async () => (await answer) && send(isBytes ? await /** @type {Blob} */ (copy).arrayBuffer() : copy));
  }

  /** Nothing for an address that is trusted, or that the browser refuses by itself. @param {unknown} address */
  function untrusted(address) {
    const base = page.document?.baseURI ?? location.href;
    if (!URL.canParse(String(address), base)) return;
    const url = new URL(new URL(String(address), base).href.replace(/^http/, "ws"));
    const [host, port] = [url.hostname.replace(/^\[|\]$|\.$/g, ""), Number(url.port) || (url.protocol === "wss:" ? 443 : 80)];
    const isTrusted = trusted.some(([name, only]) => (name.startsWith("*") ? host.endsWith(name.slice(1)) : name === host) && (only ?? port) === port);
    return isTrusted || !url.protocol.startsWith("ws") ? undefined : url.href;
  }

  /** What each stand-in has in place of a socket's own properties. @type {WeakMap<object, any>} */
  const standIns = new WeakMap();

  /** @param {string} url @param {any} protocols @param {Function} subclass */
  function standIn(url, protocols, subclass) {
    const self = construct(EventTarget, [], subclass);
    /** @type {WebSocket | undefined} */
    let real;
    let [binaryType, isClosing, hasFailed] = [/** @type {BinaryType} */ ("blob"), false, false];
    const own = {
      url,
      get readyState() {
        return hasFailed ? Socket.CLOSED : Math.max(real?.readyState ?? Socket.CONNECTING, isClosing ? Socket.CLOSING : 0);
      },
      get binaryType() {
        return binaryType;
      },
      set binaryType(type) {
        binaryType = type;
        if (real) real.binaryType = type;
      },
      bufferedAmount: 0,
      protocol: "",
      extensions: "",
      /** @param {unknown} data */
      send(data) {
        if (own.readyState === Socket.CONNECTING) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
        sendIfAllowed(self, url, data, (allowed) => real?.send(allowed));
      },
      /** @param {number} [code] @param {string} [reason] */
      close(code, reason = "") {
        isClosing = true;
        inTurn(self, async () => ((await maySend(url, String(reason))) && code ? real?.close(code, reason) : real?.close(code)));
      },
    };
    standIns.set(self, own);
    const types = ["open", "message", "error", "close"];
    for (const type of types) self.addEventListener(type, (/** @type {Event} */ event) => standIns.get(self)[`on${type}`]?.call(self, event));
    inTurn(self, async () => {
      try {
        if (!(await maySend(url, `${url}\n${protocols ?? ""}`))) throw new Error("refused");
        const socket = (real = new Socket(url, protocols));
        socket.binaryType = binaryType;
        socket.addEventListener("open", () => ([own.protocol, own.extensions] = [socket.protocol, socket.extensions]));
        for (const type of types) socket.addEventListener(type, (event) => apply(dispatch, self, [construct(event.constructor, [type, event])]));
      } catch {
        hasFailed = true;
        for (const event of [new Event("error"), new CloseEvent("close", { code: 1006 })]) apply(dispatch, self, [event]);
      }
    });
    return self;
  }

  /** @param {any} native @param {(own: any, args: any[]) => unknown} act */
  const forStandIns = (native, act) => native && new Proxy(native, { apply: (call, self, args) => (standIns.has(self) ? act(standIns.get(self), args) : apply(call, self, args)) });
  for (const [name, { get, set, value }] of Object.entries(Object.getOwnPropertyDescriptors(Socket.prototype))) {
    if (get) Object.defineProperty(Socket.prototype, name, { get: forStandIns(get, (own) => own[name] ?? null), set: forStandIns(set, (own, [to]) => (own[name] = to)) });
    else if (name === "send" || name === "close") Socket.prototype[name] = forStandIns(value, (own, args) => own[name](...args));
  }
  Socket.prototype.constructor = page.WebSocket = new Proxy(Socket, {
    construct(target, args, subclass) {
      const url = untrusted(args[0]);
      return url ? standIn(url, args[1], subclass) : construct(target, args, subclass);
    },
  });

  // Pages that find neither of these fall back on a WebSocket.
  delete page.WebSocketStream;
  delete page.WebTransport;
  const channel = page.RTCDataChannel?.prototype;
  if (channel) channel.send = new Proxy(channel.send, { apply: (send, self, [data]) => sendIfAllowed(self, "webrtc:peer", data, (allowed) => apply(send, self, [allowed])) });
};
