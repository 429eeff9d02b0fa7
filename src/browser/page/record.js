// Tells Rust what a person does on a page, with the targets that could do it again.

const TYPED_KEYS = ["Enter", "Escape", "ArrowDown", "ArrowUp"];
/** A plain element that was pressed counts if the page changes or leaves within this time. */
const REACTION_MS = 3000;
/** What a script brings up sooner after a press or a key is the doing of that, not of a hover. */
const AFTERMATH_MS = 700;
const DRAG_PIXELS = 12;
const MOST_UPLOAD_BYTES = 5 << 20;

/** The next press points at something to check. With whether that ends the recording. @type {boolean | null} */
let pointing = null;
/** @type {HTMLElement | undefined} */
let ownToolbar;
/** The field that is being typed into, as it was before that. @type {{ field: Element, marked: object } | undefined} */
let typing;
/** The plain element whose press has had no effect yet. @type {{ element: Element, settle: (counts: boolean) => void } | undefined} */
let doubtful;
/** The press that may turn out to be a drag. @type {{ element: Element, marked: object, x: number, y: number } | undefined} */
let grip;
/**
 * What showed when the pointer last rested, and whether a script has changed the page since.
 * @type {{ element: Element | null, shown: Set<Element>, hasChanged: boolean, lastDeed: number }}
 */
const hovering = { element: null, shown: new Set(), hasChanged: true, lastDeed: performance.now() };
/** What the pointer was on when each control came up. @type {WeakMap<Element, Element>} */
let openers = new WeakMap();

/** The fields of `Marked` in Rust. @param {Element} element @param {Kind} kind */
function marked(element, kind, byWords = kind !== "text") {
  const byPath = { xpath: pathOf(element, false) };
  const brief = { index: enlist(element), by_words: byWords, by_address: false, all: false, count: 0, by_place: false, record_text: null, old: null, label: null, values: [], list: null };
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

/** @param {Element} element */
function isBox(element) {
  return element.matches("input:is([type=checkbox], [type=radio])");
}

/** It is taken at the press, as the page may be gone by the click. @param {PointerEvent} event */
async function onPress(event) {
  const element = touched(event);
  grip = undefined;
  if (!element || element.matches("html, body") || event.button > 0) return;
  if (doubtful?.element !== element) doubtful?.settle(false);
  reportHovers(element);
  const control = controlOf(element);
  if (control.closest("select") || (isBox(control) && isVisible(control)) || (control.matches("input[type=file]") && isVisible(control))) return;
  const subject = isVisible(control) ? subjectOf(element, "press") : element;
  const press = marked(subject, takesText(subject) ? "field" : "press");
  if (!takesText(subject)) grip = { element: element.closest("[draggable=true]") ?? subject, marked: press, x: event.clientX, y: event.clientY };
  if (isControl(subject) || subject.closest("label") || (await hasAnEffect(element))) report("click", press);
}

/** Notes the controls that the pointer has brought up by resting where it is. */
function noteOpened() {
  const { element, shown, hasChanged, lastDeed } = hovering;
  const now = [...document.querySelectorAll("a[href], button, input, select, [role], [onclick], li")].filter((at) => at.checkVisibility({ visibilityProperty: true }));
  const isNear = (/** @type {Element} */ control) => element?.closest("[aria-haspopup], [aria-expanded]") || lineage(element).slice(0, 4).some((at) => !at.matches("html, body") && at.contains(control));
  const isItsWork = (/** @type {Element} */ control) => !shown.has(control) && !control.contains(element) && (!hasChanged || (performance.now() - lastDeed > AFTERMATH_MS && isNear(control)));
  for (const control of element && shown.size ? now.filter(isItsWork) : []) openers.set(control, /** @type {Element} */ (element));
  Object.assign(hovering, { shown: new Set(now), hasChanged: false });
}

/** Those that a press on this element has needed, the outermost first. @param {Element} element */
function reportHovers(element) {
  const chain = [];
  for (let at = element; chain.length < 3; ) {
    const opener = lineage(at).flatMap((outer) => openers.get(outer) ?? []).find((one) => one.isConnected && isVisible(one));
    if (!opener) break;
    // The words of a holder include those of what it has brought up.
    chain.unshift(marked(subjectOf(opener, "press"), "press", !opener.contains(at)));
    at = opener;
  }
  for (const opener of chain) report("hover", opener);
  noteDeed();
}

function noteDeed() {
  openers = new WeakMap();
  Object.assign(hovering, { hasChanged: true, shown: new Set(), lastDeed: performance.now() });
}

/** A drag by the mouse ends in `pointerup`, and one by the browser in `drop`. @param {MouseEvent} event */
function onRelease(event) {
  const held = grip;
  grip = undefined;
  hovering.lastDeed = performance.now();
  const by = held ? [event.clientX - held.x, event.clientY - held.y].map(Math.round) : [];
  if (!held || !event.isTrusted || Math.hypot(...by) < DRAG_PIXELS) return;
  const under = document.elementsFromPoint(event.clientX, event.clientY).find((at) => !held.element.contains(at) && !isOurs(at));
  // A hand that slips on a button, or selects some text, drags nothing.
  const hasSlipped = held.element.matches("a, button") && held.element.contains(elementAt({ x: event.clientX, y: event.clientY }));
  if (event.type !== "drop" && (hasSlipped || squash(String(getSelection())))) return;
  doubtful?.settle(false);
  report("drag", { from: held.marked, to: under && !under.contains(held.element) ? marked(under, "text") : null, by });
}

/** @param {Element} element */
function reportProof(element) {
  highlight?.cancel();
  const control = controlOf(element);
  const isToggle = isOfKind(control, "toggle");
  const isField = element.matches("input:not([type=password]), textarea, select") && !isInputButton(element);
  const shown = isToggle ? control : isField ? element : lineage(element).find((at) => squash(textOf(at)) && !at.matches("html, body"));
  if (!shown || element.matches("[type=password]")) return;
  report("proof", { ...marked(shown, isToggle ? "toggle" : "text"), text: isToggle ? "" : shorten(valueIn(shown) ?? "", 10000), is_on: isToggle ? isChecked(shown) : null });
}

/** @param {HTMLInputElement} field */
async function reportUpload(field) {
  const [file] = field.files ?? [];
  if (!file) return;
  const upload = { ...marked(field, "press"), is_behind_a_click: !isVisible(field), name: file.name };
  const bytes = file.size <= MOST_UPLOAD_BYTES ? new Uint8Array(await file.arrayBuffer()) : undefined;
  report("upload", { ...upload, content: bytes && btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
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
  if (field instanceof HTMLInputElement && field.type === "file") return reportUpload(field);
  if (!takesText(field)) return;
  const isSecret = field.matches("[type=password], [autocomplete*=password], [autocomplete^=cc-], [autocomplete=one-time-code]");
  const text = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : textOf(field);
  report("fill", { ...beginTyping(field), text, is_secret: isSecret });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const element = touched(event);
  if (!element || pointing !== null) return;
  doubtful?.settle(false);
  noteDeed();
  if (["Enter", " "].includes(event.key) && isPressable(element) && !isBox(element)) return report("click", marked(element, "press"));
  const isInText = element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
  if (event.key === "Escape" || (TYPED_KEYS.includes(event.key) && takesText(element) && !isInText)) report("key", { key: event.key });
  if (event.key !== "Enter" || !isInText) return;
  // A chat box takes it to send, where an editor takes it for a new line.
  const isSent = () => event.defaultPrevented && !event.shiftKey && (element instanceof HTMLTextAreaElement || !squash(textOf(element)));
  setTimeout(() => isSent() && report("key", { key: event.ctrlKey ? "Control+Enter" : event.metaKey ? "Meta+Enter" : "Enter" }));
}

/** @param {boolean | null} isLast */
function setPointing(isLast) {
  pointing = isLast;
  if (pointing === null) return ownToolbar?.replaceChildren(ownButton("check", "✓ Check something", false), ownButton("finish", "● Recording. Click here when done", true));
  ownToolbar?.replaceChildren(ownButton("hint", isLast ? "Now click the text that proves success" : "Now click what is to be checked", true));
}

function addToolbar() {
  if (self !== top || !document.body) return;
  if (!ownToolbar) {
    ownToolbar = document.createElement("skillwatch-toolbar");
    ownToolbar.style.cssText = "all: initial; position: fixed; inset: auto 16px 16px auto";
    setPointing(pointing);
  }
  raise(ownToolbar);
}

/** @param {Element} button */
function onToolbar(button) {
  if (button.matches("skillwatch-check, skillwatch-finish")) report("point", { is_last: button.matches("skillwatch-finish") });
}

/** Rust learns how to name a frame while it is still there. */
function greet() {
  report("hello");
}

/** @param {Event} event */
function onHover(event) {
  hovering.element = touched(event);
  noteOpened();
}

keepListening(
  [
    ...takePresses(() => pointing !== null, reportProof, onToolbar),
    ["pointerdown", onPress],
    ["pointerup", onRelease],
    ["drop", onRelease],
    ["dblclick", (event) => touched(event) && report("double")],
    ["beforeinput", onBeforeInput],
    ["input", onInput],
    ["keydown", onKey],
    ["pointerover", onHover],
    ["beforeunload", () => doubtful?.settle(true)],
  ],
  () => {
    for (const type of ["pointerover", "focusin"]) addEventListener(type, greet, { capture: true, once: true });
    parsed.then(addToolbar);
  },
);
onEachDocument(() => new MutationObserver(() => (hovering.hasChanged = true)).observe(document, EVERY_CHANGE));
setInterval(() => {
  noteOpened();
  addToolbar();
}, 200);
