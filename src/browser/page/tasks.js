// In the page's own world. It keeps track of the page's short timers and its sockets, since those
// are how a page says that it has not finished, and tells the isolated world when asked.
(() => {
  const SHORT_MS = 2000;
  const MOST_TASKS = 500;
  const MOST_RUNS = 30;
  const { apply, construct } = Reflect;
  const [now, dispatch, afterwards] = [performance.now.bind(performance), dispatchEvent.bind(window), queueMicrotask.bind(window)];
  const { scheduler } = /** @type {any} */ (window);
  const postTask = scheduler.postTask.bind(scheduler);
  const [Answer, sourceOf, listen] = [CustomEvent, Function.prototype.toString, EventTarget.prototype.addEventListener];

  /** @type {Map<string, Task>} */
  const tasks = new Map();
  /** The code that has had two timers at once, as a library's wrapper has. Its timers are told apart by their delays. */
  const shared = new Set();
  /** @type {Task[]} */
  let running = [];
  /** The last event of a socket or a request, and its task. @type {[Event, Task] | undefined} */
  let handled;

  /** @param {string} text */
  function hash(text) {
    let sum = text.length;
    for (let at = 0; at < text.length && at < 300; at++) sum = (sum * 31 + text.charCodeAt(at)) >>> 0;
    return sum.toString(36);
  }

  /** @param {Task["kind"]} kind @param {string} code @param {string} sign @param {number} delay */
  function arm(kind, code, sign, delay) {
    if (tasks.size > MOST_TASKS) tasks.forEach((task) => task.pending || tasks.delete(task.sign));
    const task = tasks.get(sign) ?? { kind, code, sign, delay, pending: 0, began: now(), armed: 0, isLoop: false, setBy: [], runs: [] };
    if (!task.pending && now() - (task.runs[task.runs.length - 1]?.[1] ?? 0) > SHORT_MS) task.began = now();
    [task.delay, task.armed, task.isLoop] = [delay, now(), running[0]?.code === code];
    if (running[0] && !task.setBy.includes(running[0].code)) task.setBy.push(running[0].code);
    task.pending++;
    tasks.set(sign, task);
    return task;
  }

  /** @param {Task} task @param {number} start */
  function noteRun(task, start) {
    if (task.runs.push([start, now()]) > MOST_RUNS) task.runs.splice(MOST_RUNS / 2, 1);
  }

  /** A long timer is not waited for, but it may take a message away. @param {Function} callback @param {number} delay */
  function notedAsItRuns(callback, delay) {
    /** @this {unknown} */
    return function () {
      const task = arm("timeout", `long:${delay}`, `long:${delay}`, delay);
      task.pending--;
      noteRun(task, now());
      return apply(callback, this, arguments);
    };
  }

  /** @param {Task["kind"]} kind @param {string} startName @param {string} cancelName @param {Map<unknown, Task[]>} armed */
  function track(kind, startName, cancelName, armed) {
    const page = /** @type {any} */ (window);
    const disarm = (/** @type {unknown} */ id) => {
      armed.get(id)?.forEach((task) => task.pending--);
      armed.delete(id);
    };
    page[startName] = new Proxy(page[startName], {
      apply(start, self, args) {
        const [callback, delay] = [args[0], typeof args[1] === "object" ? 0 : Number(args[1]) || 0];
        if (typeof callback === "function" && delay > SHORT_MS && kind === "timeout") args[0] = notedAsItRuns(callback, delay);
        if (typeof callback !== "function" || delay > SHORT_MS) return apply(start, self, args);
        const code = `${kind}:${hash(apply(sourceOf, callback, []))}`;
        const own = [arm(kind, code, code, delay), arm(kind, code, `${code}:${delay}`, delay)];
        if (own[0].pending > 1) shared.add(code);
        /** @this {unknown} */
        args[0] = function () {
          const began = now();
          if (kind !== "interval") disarm(id);
          running = own;
          try {
            return apply(callback, this, arguments);
          } finally {
            own.forEach((task) => noteRun(task, began));
            // An observer of what it changed is called first.
            afterwards(() => (running = []));
          }
        };
        const id = apply(start, self, args);
        armed.set(id, own);
        return id;
      },
    });
    page[cancelName] = new Proxy(page[cancelName], {
      apply(cancel, self, args) {
        disarm(args[0]);
        return apply(cancel, self, args);
      },
    });
  }
  const timers = new Map();
  track("timeout", "setTimeout", "clearTimeout", timers);
  track("interval", "setInterval", "clearInterval", timers);
  track("timeout", "requestIdleCallback", "cancelIdleCallback", new Map());
  track("frame", "requestAnimationFrame", "cancelAnimationFrame", new Map());

  /** Its run lasts until the page's handlers are done, since they may make a request late. @param {Event} event @param {Task} task */
  function noteMessage(event, task) {
    handled = [event, task];
    noteRun(task, now());
    const run = task.runs[task.runs.length - 1];
    postTask(() => (run[1] = now()), { priority: "user-blocking" });
  }

  /** @type {WeakMap<object, Task>} */
  const sockets = new WeakMap();
  for (const name of /** @type {const} */ (["WebSocket", "EventSource"])) {
    const Socket = /** @type {any} */ (window[name]);
    Socket.prototype.constructor = /** @type {any} */ (window)[name] = new Proxy(Socket, {
      construct(target, args, subclass) {
        const socket = /** @type {WebSocket} */ (construct(target, args, subclass));
        // The rest of the address tends to name a session.
        const sign = `socket:${hash(socket.url.split(/[/?]/)[3] ?? "")}`;
        const task = arm("socket", sign, sign, 0);
        sockets.set(socket, task);
        apply(listen, socket, ["message", (/** @type {Event} */ event) => noteMessage(event, task)]);
        apply(listen, socket, [name === "WebSocket" ? "close" : "error", () => task.pending--, { once: true }]);
        return socket;
      },
    });
  }
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, self, args) {
      const task = sockets.get(self);
      if (task) task.armed = now();
      return apply(send, self, args);
    },
  });

  /** @param {Event} event */
  function noteAnswer(event) {
    // A handler that opens the next request causes an event inside its own.
    if (handled?.[0].eventPhase) return;
    handled = [event, { kind: "answer", code: "answer", sign: "answer", delay: 0, pending: 0, began: 0, armed: now(), isLoop: false, setBy: [], runs: [] }];
  }
  apply(listen, document, ["load", (/** @type {Event} */ event) => event.target instanceof HTMLScriptElement && noteAnswer(event), true]);
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply(open, self, args) {
      for (const type of ["readystatechange", "load"]) apply(listen, self, [type, noteAnswer, true]);
      return apply(open, self, args);
    },
  });

  const isTold = (/** @type {Task} */ task) => (task.sign === task.code) !== shared.has(task.code);
  addEventListener("skillwatch:tasks", () => dispatch(new Answer("skillwatch:answer", { detail: [...tasks.values()].filter(isTold) })));
  addEventListener("skillwatch:running", () => dispatch(new Answer("skillwatch:answer", { detail: running.find(isTold) ?? (handled?.[0].eventPhase ? handled[1] : undefined) })));
})();
