// Shows a running browser, and in a take-over sends it the pointer and the keys.

/** @typedef {{ state: string, address?: string, until?: string, run?: string, status?: string, message?: string }} News */

/** @type {Record<string, string>} */
const STATES = { idle: "not running", running: "running", yours: "yours" };
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;

/** @type {WebSocket | undefined} */
let socket;

/** @template {Element} T @param {string} selector @param {new () => T} kind */
function part(selector, kind) {
  const found = document.querySelector(`[data-browser]${selector}`);
  if (found instanceof kind) return found;
  throw new Error(`the page lacks ${selector}`);
}

/** @param {object | string} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(typeof message === "string" ? message : JSON.stringify(message));
}

/** @param {Blob} jpeg */
function showPicture(jpeg) {
  const picture = part(" img", HTMLImageElement);
  URL.revokeObjectURL(picture.src);
  [picture.src, picture.hidden] = [URL.createObjectURL(jpeg), false];
  part(" [data-blank]", HTMLElement).hidden = true;
}

/** @param {News} news */
function showNews({ state, address, until, run, status, message }) {
  const [screen, badge, note] = [part("", HTMLElement), part(" [data-state]", HTMLElement), part(" [data-note]", HTMLElement)];
  const [keys, isYours] = [part(" input", HTMLInputElement), state === "yours"];
  badge.className = `badge is-${status ?? (state === "refused" ? "error" : state)}`;
  badge.textContent = status ?? STATES[state] ?? state;
  if ("quiet" in screen.dataset) screen.hidden = state !== "running";
  if (address) part(" [data-address]", HTMLElement).textContent = address;
  part(" [data-controls]", HTMLElement).hidden = !isYours;
  const hasJustCome = isYours && keys.disabled;
  keys.disabled = !isYours;
  if (hasJustCome) keys.focus({ preventScroll: true });
  note.textContent = message ?? (until ? `Click and type in the picture. The run waits until ${new Date(until).toLocaleTimeString()}.` : "");
  if (run) note.append(`The run has ended. `, Object.assign(document.createElement("a"), { href: `/runs/${run}`, textContent: "See it" }));
}

/** @param {URLSearchParams} wanted */
function connect(wanted) {
  socket?.close();
  const own = new WebSocket(`${location.origin.replace("http", "ws")}${part("", HTMLElement).dataset.browser}?${wanted}`);
  const starters = wanted.size ? document.querySelectorAll("[data-start] button") : [];
  let hasEnded = false;
  socket = own;
  starters.forEach((button) => button.toggleAttribute("disabled", true));
  own.addEventListener("message", ({ data }) => {
    if (typeof data !== "string") return showPicture(data);
    const news = JSON.parse(data);
    hasEnded = ["ended", "refused"].includes(news.state);
    showNews(news.state === "idle" && wanted.size ? { state: "waiting" } : news);
  });
  own.addEventListener("close", () => {
    starters.forEach((button) => button.toggleAttribute("disabled", false));
    if (own === socket && !hasEnded) showNews({ state: "idle", message: "The connection to the daemon was lost." });
  });
}

/** @param {HTMLImageElement} picture @param {HTMLInputElement} keys */
function relayPointer(picture, keys) {
  /** @param {MouseEvent} event */
  const place = ({ clientX, clientY }) => {
    const box = picture.getBoundingClientRect();
    return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
  };
  let [count, pressedAt] = [0, -Infinity];
  picture.addEventListener("pointermove", (event) => keys.disabled || send({ kind: "move", ...place(event), is_held: event.buttons === 1 }));
  picture.addEventListener("pointerdown", (event) => {
    if (keys.disabled || event.button !== 0) return;
    [count, pressedAt] = [event.timeStamp - pressedAt < 300 && event.isPrimary ? count + 1 : 1, event.timeStamp];
    picture.setPointerCapture(event.pointerId);
    send({ kind: "press", ...place(event), count });
  });
  picture.addEventListener("pointerup", (event) => {
    if (keys.disabled || event.button !== 0) return;
    send({ kind: "release", ...place(event), count });
    keys.focus({ preventScroll: true });
  });
  // A press must not take the focus from the field that gets the keys.
  picture.addEventListener("mousedown", (event) => event.preventDefault());
  picture.addEventListener("wheel", (event) => {
    if (keys.disabled) return;
    event.preventDefault();
    send({ kind: "wheel", ...place(event), dx: event.deltaX, dy: event.deltaY });
  });
}

/** A field that nobody sees takes them, as only a field brings up a phone's keyboard. @param {HTMLInputElement} keys */
function relayKeys(keys) {
  keys.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (key === "Escape") return part(" [data-hand-back]", HTMLElement).focus();
    const isPlain = key.length === 1 && !isCommand && !event.altKey;
    const name = isPlain ? key : NAMED_KEYS.test(key) ? `${shiftKey ? "Shift+" : ""}${key}` : isCommand && key === "a" ? "Control+a" : null;
    if (name === null) return;
    event.preventDefault();
    send({ kind: "key", key: name });
  });
  // What is pasted, composed or typed on a screen arrives as text.
  keys.addEventListener("input", (event) => {
    if (event instanceof InputEvent && event.isComposing) return;
    send({ kind: "text", text: keys.value });
    keys.value = "";
  });
}

if (document.querySelector("[data-browser]")) {
  relayPointer(part(" img", HTMLImageElement), part(" input", HTMLInputElement));
  relayKeys(part(" input", HTMLInputElement));
  part(" [data-hand-back]", HTMLElement).addEventListener("click", () => send("hand back"));
  for (const kind of ["back", "reload"]) part(` [data-gesture=${kind}]`, HTMLElement).addEventListener("click", () => send({ kind }));
  const form = document.querySelector("form[data-start]");
  if (form instanceof HTMLFormElement) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      connect(new URLSearchParams([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)])));
    });
  }
  connect(new URLSearchParams());
}
