// What a recorder and a guide share. It runs beside the other page scripts, and only while a person is at work.

/** Rust's end of it. @type {(json: string) => void} */
const tellListener = /** @type {any} */ (globalThis).skillwatchListener;
const ACCENT = "#3d55d6";

/** A press is being kept from the page, up to its last event. */
let isSwallowing = false;
/** @type {Animation | undefined} */
let highlight;

/** @param {string} kind @param {object} [details] */
function report(kind, details = {}) {
  tellListener(JSON.stringify({ kind, ...details }));
}

/** @param {Element} element */
function isOurs(element) {
  return element.localName.startsWith("skillwatch-");
}

/** Unless a script made the event, or it is for one of our own buttons. @param {Event} event */
function touched(event) {
  const [element] = event.composedPath();
  return event.isTrusted && element instanceof Element && !isOurs(element) ? element : null;
}

/** Its content is in a closed root, where no target finds it, and is styled by script, which no policy forbids. @param {string} tag @param {string} style */
function ownElement(tag, style) {
  const host = document.createElement(`skillwatch-${tag}`);
  host.style.cssText = `all: initial; box-sizing: border-box; ${style}`;
  return { host, root: host.attachShadow({ mode: "closed" }) };
}

/** @param {string} tag @param {string} label @param {boolean} isMain */
function ownButton(tag, label, isMain) {
  const { host, root } = ownElement(tag, "display: inline-block; margin: 4px 0 0 8px");
  const button = root.appendChild(document.createElement("button"));
  button.textContent = label;
  button.style.cssText = `padding: 10px 16px; border: 1px solid ${ACCENT}; border-radius: 8px; font: 600 15px system-ui; cursor: pointer; background: ${isMain ? ACCENT : "#fff"}; color: ${isMain ? "#fff" : ACCENT}`;
  return host;
}

/** Puts it above all else. Outside a modal dialog, nothing can be pressed. @param {HTMLElement} host */
function raise(host) {
  const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
  host.popover ??= "manual";
  if (host.parentNode !== parent) parent.append(host);
  if (!host.matches(":popover-open")) host.showPopover();
}

/**
 * While the person points at something, or presses one of our buttons, the page must not act on it.
 * @param {() => boolean} isPointing @param {(element: Element) => void} onPointed @param {(button: Element) => void} onButton
 */
function takePresses(isPointing, onPointed, onButton) {
  /** @param {Event} event */
  const take = (event) => {
    const [element] = event.composedPath();
    if (!event.isTrusted || !(element instanceof Element)) return;
    if (event.type === "pointerdown") isSwallowing = isPointing();
    const isByKey = event.type === "click" && /** @type {MouseEvent} */ (event).detail === 0;
    if ((!isSwallowing || isByKey) && !isOurs(element)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (isOurs(element) && event.type === "click") onButton(element);
    else if (!isOurs(element) && event.type === "pointerdown") onPointed(element);
  };
  /** @param {Event} event */
  const outline = (event) => {
    highlight?.cancel();
    const line = { outlineStyle: "solid", outlineWidth: "3px", outlineColor: ACCENT };
    if (isPointing()) highlight = touched(event)?.animate([line, line], { duration: 0, fill: "forwards" });
  };
  return /** @type {[string, (event: any) => unknown][]} */ ([...POINTER_EVENTS.map((type) => [type, take]), ["pointerover", outline]]);
}

/** `document.open()`, with which editors make their frames, erases all listeners. @param {[string, (event: any) => unknown][]} listeners @param {() => void} [renew] */
function keepListening(listeners, renew) {
  const add = () => {
    for (const [type, listener] of listeners) addEventListener(type, listener, true);
    renew?.();
  };
  onEachDocument(() => {
    add();
    new MutationObserver(add).observe(document, { childList: true });
  });
}
