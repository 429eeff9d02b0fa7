// Turns what a person does to the picture of a browser into gestures for that browser.

/** @typedef {(gesture: object) => void} Send */

const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;
/** A finger that moves further scrolls, unless it has rested for this long first: then it drags. */
const TAP_PIXELS = 8;
const HOLD_MS = 400;

/** @param {HTMLImageElement} picture @param {HTMLInputElement} keys @param {Send} send */
export function relayPointer(picture, keys, send) {
  /** @param {MouseEvent} event */
  const place = ({ clientX, clientY }) => {
    const box = picture.getBoundingClientRect();
    return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
  };
  let [count, pressedAt, isPressed] = [0, -Infinity, false];
  /** A finger that has not pressed yet. @type {{ first: PointerEvent, last: PointerEvent, scrolls: boolean } | null} */
  let touch = null;

  /** @param {PointerEvent} event */
  function press(event) {
    [count, pressedAt, isPressed] = [event.timeStamp - pressedAt < 300 ? count + 1 : 1, event.timeStamp, true];
    touch = null;
    send({ kind: "press", ...place(event), count });
  }

  picture.addEventListener("pointerdown", (event) => {
    if (keys.disabled || event.button !== 0 || !event.isPrimary) return;
    picture.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") touch = { first: event, last: event, scrolls: false };
    else press(event);
  });
  picture.addEventListener("pointermove", (event) => {
    if (keys.disabled || !event.isPrimary) return;
    if (touch && !touch.scrolls) {
      const { first } = touch;
      if (Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < TAP_PIXELS) return;
      if (event.timeStamp - first.timeStamp < HOLD_MS) touch.scrolls = true;
      else press(first);
    }
    if (!touch) return send({ kind: "move", ...place(event), is_held: isPressed });
    const scale = picture.naturalWidth / picture.clientWidth;
    send({ kind: "wheel", ...place(touch.first), dx: (touch.last.clientX - event.clientX) * scale, dy: (touch.last.clientY - event.clientY) * scale });
    touch.last = event;
  });
  /** @param {PointerEvent} event */
  function lift(event) {
    if (!event.isPrimary) return;
    if (touch && !touch.scrolls && event.type === "pointerup") press(touch.first);
    if (isPressed) {
      send({ kind: "release", ...place(event), count });
      keys.focus({ preventScroll: true });
    }
    [touch, isPressed] = [null, false];
  }
  picture.addEventListener("pointerup", lift);
  picture.addEventListener("pointercancel", lift);
  // A press must not take the focus from the field that gets the keys, nor a long one open a menu.
  picture.addEventListener("mousedown", (event) => event.preventDefault());
  picture.addEventListener("contextmenu", (event) => keys.disabled || event.preventDefault());
  picture.addEventListener("wheel", (event) => {
    if (keys.disabled) return;
    event.preventDefault();
    send({ kind: "wheel", ...place(event), dx: event.deltaX, dy: event.deltaY });
  });
}

/**
 * A field that nobody sees takes them, as only a field brings up a phone's keyboard.
 * @param {HTMLInputElement} keys @param {HTMLElement} exit What Escape goes to. @param {Send} send
 */
export function relayKeys(keys, exit, send) {
  keys.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (key === "Escape") return exit.focus();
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
