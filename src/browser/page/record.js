// Tells Rust what a person does on a page, with the targets that could do it again. It runs beside
// the other page scripts, and only while a skill is being recorded.

/** Rust's end of it. @type {(json: string) => void} */
const tellRecorder = /** @type {any} */ (globalThis).skillwatchRecorder;
const TYPED_KEYS = ["Enter", "Escape", "ArrowDown", "ArrowUp"];
/** A plain element that was pressed counts if the page changes or leaves within this time. */
const REACTION_MS = 3000;

/** The next press points at what proves success. */
let isPointing = false;
/** @type {Animation | undefined} */
let highlight;
/** @type {HTMLElement | undefined} */
let finishButton;
/** The field that is being typed into, as it was before that. @type {{ field: Element, marked: object } | undefined} */
let typing;
/** The plain element whose press has had no effect yet. @type {{ element: Element, settle: (counts: boolean) => void } | undefined} */
let doubtful;

/** @param {string} kind @param {object} [details] */
function report(kind, details = {}) {
  tellRecorder(JSON.stringify({ kind, ...details }));
}

/** The fields of `Marked` in Rust. @param {Element} element @param {Kind} kind */
function marked(element, kind) {
  const byPath = { xpath: pathOf(element, false) };
  const brief = { index: enlist(element), by_words: kind !== "text", by_address: false, all: false, count: 0, by_place: false, record_text: null, old_css: null, label: null, values: [], list: null };
  const own = writeTargets(brief);
  try {
    const sighting = sight({ target: own[0] ?? byPath, kind, depth: "full" });
    const key = "record_key" in sighting ? sighting.record_key : undefined;
    const inRecord = key && kind !== "text" ? writeTargets({ ...brief, record_text: key }) : [];
    return { targets: [...inRecord, ...own, byPath], sighting };
  } catch (error) {
    if (error instanceof NotReady) return { targets: [...own, byPath], sighting: { element: describe(element) } };
    throw error;
  }
}

/** Unless a script made the event, or it is for our own button. @param {Event} event */
function touched(event) {
  const path = event.composedPath();
  return event.isTrusted && path[0] instanceof Element && !path.some((at) => at === finishButton) ? path[0] : null;
}

/** @param {Element} element */
function isBox(element) {
  return element.matches("input:is([type=checkbox], [type=radio])");
}

/** It is taken at the press, as the page may be gone by the click. @param {PointerEvent} event */
async function onPress(event) {
  const element = touched(event);
  if (!element || element.matches("html, body") || event.button > 0) return;
  if (doubtful?.element !== element) doubtful?.settle(false);
  if (isPointing) {
    const shown = lineage(element).find((at) => squash(textOf(at)));
    return shown && report("proof", { ...marked(shown, "text"), text: shorten(textOf(shown), 10000) });
  }
  const control = controlOf(element);
  if (control.closest("select") || (isBox(control) && isVisible(control))) return;
  if (control.matches("input[type=file]")) return report("upload");
  const subject = isVisible(control) ? subjectOf(element, "press") : element;
  const press = marked(subject, takesText(subject) ? "field" : "press");
  if (isControl(subject) || subject.closest("label") || (await hasAnEffect(element))) report("click", press);
}

/** @param {Element} element @returns {Promise<boolean>} */
function hasAnEffect(element) {
  return new Promise((settle) => {
    doubtful = { element, settle };
    changesBefore(pause(REACTION_MS)).then(settle);
  });
}

/** An editor is described before it holds what is typed. @param {Element} field */
function beginTyping(field) {
  if (typing?.field !== field) typing = { field, marked: marked(field, "field") };
  return typing.marked;
}

/** @param {Event} event */
function onBeforeInput(event) {
  const field = touched(event);
  if (field && takesText(field)) beginTyping(field);
}

/** @param {Event} event */
function onInput(event) {
  const field = touched(event);
  if (!field) return;
  if (field instanceof HTMLSelectElement) return report("select", { ...marked(field, "select"), text: field.selectedOptions[0]?.label ?? "" });
  if (isBox(field)) return isVisible(field) && report("toggle", { ...marked(field, "toggle"), is_on: isChecked(field) });
  if (!takesText(field) || field.matches("[type=file]")) return;
  const isSecret = field.matches("[type=password], [autocomplete*=password], [autocomplete^=cc-], [autocomplete=one-time-code]");
  const text = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : textOf(field);
  report("fill", { ...beginTyping(field), text, is_secret: isSecret });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const element = touched(event);
  if (!element || isPointing) return;
  doubtful?.settle(false);
  if (["Enter", " "].includes(event.key) && isPressable(element) && !isBox(element)) return report("click", marked(element, "press"));
  const isInText = element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
  if (event.key === "Escape" || (TYPED_KEYS.includes(event.key) && takesText(element) && !isInText)) report("key", { key: event.key });
  if (event.key !== "Enter" || !isInText) return;
  // A chat box takes it to send, where an editor takes it for a new line.
  const isSent = () => event.defaultPrevented && !event.shiftKey && (element instanceof HTMLTextAreaElement || !squash(textOf(element)));
  setTimeout(() => isSent() && report("key", { key: event.ctrlKey ? "Control+Enter" : event.metaKey ? "Meta+Enter" : "Enter" }));
}

/** While the person points, the page must not act on it. @param {Event} event */
function keepFromPage(event) {
  if (!isPointing || !touched(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function showPointed(event) {
  highlight?.cancel();
  const line = { outlineStyle: "solid", outlineWidth: "3px", outlineColor: "#3d55d6" };
  if (isPointing) highlight = touched(event)?.animate([line, line], { duration: 0, fill: "forwards" });
}

function startPointing() {
  isPointing = true;
  finishButton?.shadowRoot?.replaceChildren("Now click the text that proves success");
}

/** It hangs beside the body, and is styled by script, which a page's own policy does not forbid. */
function addFinishButton() {
  if (self !== top || finishButton?.isConnected || !document.body) return;
  finishButton = document.createElement("skillwatch-finish");
  finishButton.attachShadow({ mode: "open" }).append("● Recording. Click here when done");
  finishButton.popover = "manual";
  finishButton.style.cssText = "all: initial; position: fixed; inset: auto 16px 16px auto; padding: 12px 18px; border-radius: 10px; background: #3d55d6; color: #fff; font: 600 15px system-ui; cursor: pointer";
  finishButton.addEventListener("click", (event) => event.isTrusted && report("finish"));
  document.documentElement.append(finishButton);
  finishButton.showPopover();
}

/** Rust learns how to name a frame while it is still there. */
function greet() {
  report("hello");
}

/** @type {[string, (event: any) => unknown][]} */
const LISTENERS = [
  ["pointerdown", onPress],
  ["dblclick", (event) => touched(event) && !isPointing && report("double")],
  ["beforeinput", onBeforeInput],
  ["input", onInput],
  ["keydown", onKey],
  ["pointerover", showPointed],
  ["beforeunload", () => doubtful?.settle(true)],
];

function listen() {
  for (const [type, listener] of LISTENERS) addEventListener(type, listener, true);
  for (const type of POINTER_EVENTS) addEventListener(type, keepFromPage, true);
  for (const type of ["pointerover", "focusin"]) addEventListener(type, greet, { capture: true, once: true });
  parsed.then(addFinishButton);
}

listen();
// `document.open()`, with which editors make their frames, erases all listeners.
new MutationObserver(listen).observe(document, { childList: true });
