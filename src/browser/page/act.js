// Makes an element ready for input, and sees to it that the input lands on it or nowhere.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {"click" | "hover" | "fill" | "select" | "focus" | "see" | "upload"} Purpose
 * @typedef {{ until: number, isPointer: boolean, verdict?: "landed" | "missed", survivedPress?: boolean }} Watch
 */

/** The element that the last `prepare` found. @type {Element} */
let chosen = document.documentElement;
/** @type {Watch | null} */
let watch = null;

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];
const SET_BY_VALUE = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** The page may have changed between the last look and the input, so the first event decides. @param {Event} event */
function screenInput(event) {
  if (!watch || !event.isTrusted) return;
  const hit = event.composedPath()[0];
  const isOnTarget = watch.isPointer ? hit instanceof Element && receives(chosen, hit) : chosen.isConnected;
  watch.verdict ??= isOnTarget && Date.now() <= watch.until ? "landed" : "missed";
  // Replaced between press and release, and not by the press: no click is going to follow.
  if (event.type === "pointerup" && watch.survivedPress && !chosen.isConnected) watch.verdict = "missed";
  if (event.type === "pointerup") watch.survivedPress = false;
  if (watch.verdict === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** @param {MouseEvent} event */
function notePress(event) {
  if (watch && event.detail === 1) watch.survivedPress = chosen.isConnected;
}

/** Listeners added before the page's own come first. `document.open` removes them. */
function listen() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, screenInput, true);
  addEventListener("mousedown", notePress);
}
listen();

/** Whether the input reached its element. */
function endWatch() {
  const ended = watch;
  watch = null;
  // No watch means a new document, which only input that landed can have brought.
  return !ended || ended.verdict === "landed" || (!ended.isPointer && !ended.verdict);
}

/** Whether a press on `hit` goes to `element`. @param {Element} element @param {Element} hit */
function receives(element, hit) {
  const owner = lineage(element).find((at) => at.matches("button, a[href], [role=button], [role=link]")) ?? element;
  return lineage(hit).some((at) => at === owner || (at instanceof HTMLLabelElement && at.control === element));
}

/** @param {Point} point */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const root = hit.shadowRoot;
    const top = root.elementFromPoint(x, y);
    // Slotted text counts as its host's, though a press on it goes to what is around the slot.
    const inner = top === hit ? root.elementsFromPoint(x, y).find((at) => at.getRootNode() === root) : top;
    if (!inner) break;
    hit = inner;
  }
  return hit;
}

/** The middle of the part of it that is in the viewport. @param {Element} element @returns {Point | undefined} */
function middleOf(element) {
  for (const part of [element, ...element.children]) {
    for (const box of part.getClientRects()) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right > left && bottom > top) return { x: (left + right) / 2, y: (top + bottom) / 2 };
    }
  }
}

/** What lay over the element when it was last found covered. @type {Element | null} */
let cover = null;

/** Scrolls until the element can be hit, trying other places in case a sticky bar is over it. @param {Element} element */
function reach(element) {
  cover = null;
  for (const block of /** @type {const} */ ([null, "center", "end", "start"])) {
    if (block) element.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const point = middleOf(element);
    const hit = point && elementAt(point);
    if (point && hit && receives(element, hit)) return point;
    cover ??= block && hit ? hit : null;
  }
  if (!cover) throw new NotReady("hidden");
  throw new NotReady("covered", summarize(overlayAround(cover)));
}

/** @param {Element} element */
function overlayAround(element) {
  const line = lineage(element);
  const dialog = line.find((at) => at.matches("dialog, [role=dialog], [role=alertdialog]"));
  return dialog ?? line.findLast((at) => getComputedStyle(at).position === "fixed") ?? document.querySelector(":modal") ?? element;
}

/** @param {Element} element */
async function holdStill(element) {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const before = place();
  await nextFrame();
  if (place() !== before) throw new NotReady("moving");
}

/** @param {Element} element */
function takesText(element) {
  if (element instanceof HTMLInputElement) return !["button", "checkbox", "radio"].includes(roleOf(element));
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/** It offers options as a `select` does, but is drawn by the page. @param {Element} element */
function isCustomList(element) {
  return !(element instanceof HTMLSelectElement) && element.matches("[role=combobox], [role=listbox], [aria-haspopup=listbox]");
}

/** @param {{ target: Target, purpose: Purpose }} request */
async function prepare({ target, purpose }) {
  const found = only(someOf(target, purpose === "upload" && !matchesOf(target).length));
  const element = ["fill", "select", "upload"].includes(purpose) ? controlOf(found) : found;
  chosen = element;
  const ready = { origin: self.origin, summary: summarize(element), point: { x: 0, y: 0 }, is_custom_list: isCustomList(element) };
  if (purpose === "see" || purpose === "upload") return ready;
  if (!(element instanceof HTMLSelectElement) && ((purpose === "select" && !ready.is_custom_list) || (purpose === "fill" && !takesText(element)))) {
    throw new NotReady("wrong_kind", ready.summary);
  }
  if (purpose !== "hover" && isDisabled(controlOf(element))) throw new NotReady("disabled");
  if (purpose === "fill" && element.matches("[readonly]")) throw new NotReady("disabled");
  const line = lineage(element);
  if (passingAnimations().some((effect) => effect.target && line.includes(effect.target) && movesThings(effect))) {
    throw new NotReady("moving");
  }
  ready.point = reach(element);
  // Keys go to the element wherever it is; only a pointer can miss one that a script moves.
  if (purpose === "click" || purpose === "hover") await holdStill(element);
  return ready;
}

/** @param {Watch} next */
function startWatch(next) {
  if (!chosen?.isConnected) throw new NotReady("moving");
  listen();
  watch = next;
}

function chosenElement() {
  return chosen;
}

/**
 * Where a point inside the chosen frame lies in this document.
 * @param {Point} inner
 */
async function throughFrame(inner) {
  const frame = chosen;
  const outer = () => {
    const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
    const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
    const x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale;
    return { x, y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + inner.y) * scale };
  };
  if (elementAt(outer()) !== frame) {
    frame.scrollIntoView({ block: "center", behavior: "instant" });
    scrollBy({ top: outer().y - innerHeight / 2, behavior: "instant" });
  }
  await holdStill(frame);
  cover = elementAt(outer());
  if (cover === frame) return outer();
  throw cover ? new NotReady("covered", summarize(overlayAround(cover))) : new NotReady("hidden");
}

function focusChosen() {
  if (chosen instanceof HTMLElement || chosen instanceof SVGElement) chosen.focus();
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Selects the field's text, to be typed over. A field with a picker takes no typing, and is set.
 * @param {{ value: string, until: number }} request 
 * @returns {["type" | "done" | "missed", string | null]} what is left to do, and the key of a password field
 */
function beginFill({ value, until }) {
  const field = chosen;
  if (!field.isConnected || Date.now() > until) return ["missed", null];
  focusChosen();
  // A recording does not say whether a value was typed or chosen.
  if (field instanceof HTMLSelectElement) {
    choose(field, value, until);
    return ["done", null];
  }
  if (field instanceof HTMLInputElement && SET_BY_VALUE.includes(field.type)) {
    field.value = value.trim();
    if (field.value.toLowerCase() !== value.trim().toLowerCase()) throw new NotReady("bad_value", `a ${field.type} field does not take "${value}"`);
    announceChange(field);
    return ["done", null];
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  startWatch({ until, isPointer: false });
  return ["type", field.matches("input[type=password]") ? fieldKey(field) : null];
}

/** @param {{ target: Target, value: string, until: number }} request */
async function chooseOption({ target, value, until }) {
  await prepare({ target, purpose: "select" });
  choose(/** @type {HTMLSelectElement} */ (chosen), value, until);
}

/** @param {HTMLSelectElement} list @param {string} value @param {number} until */
function choose(list, value, until) {
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  const option = options.find(({ label }) => fold(label) === fold(value)) ?? options.find((it) => it.value === value);
  if (!option) throw new NotReady("no_option", options.slice(0, 12).map(({ label }) => label));
  if (Date.now() > until) throw new NotReady("moving");
  list.focus();
  list.selectedIndex = option.index;
  announceChange(list);
}

/** @param {{ target: Target, wanted: boolean }} request */
function expectChecked({ target, wanted }) {
  // A box that goes away once it is ticked, as on a list of things to do, has done its job.
  const found = matchesOf(target)[0];
  if (found && isChecked(found) !== wanted) throw new NotReady("nothing_came", `it is still ${wanted ? "unchecked" : "checked"}`);
}

/** @param {Element | null} element by default the chosen one */
function isChecked(element) {
  const box = controlOf(element ?? chosen);
  if (box instanceof HTMLInputElement && ["checkbox", "radio"].includes(box.type)) return box.checked;
  if (!box.matches("[aria-checked], [aria-pressed]")) throw new NotReady("wrong_kind", summarize(box));
  return box.matches("[aria-checked=true], [aria-pressed=true]");
}

function isFileInput() {
  return chosen.matches("input[type=file]");
}

/** @param {Element} element */
function scrolls(element) {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

function scrollToChosen() {
  chosen.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/** @param {[number, number]} by */
async function scrollPage([left, top]) {
  const page = document.scrollingElement ?? document.documentElement;
  const pageScrolls = page.scrollHeight > innerHeight || page.scrollWidth > innerWidth;
  const pane = pageScrolls ? page : lineage(elementAt({ x: innerWidth / 2, y: innerHeight / 2 })).find(scrolls);
  pane?.scrollBy({ left, top, behavior: "instant" });
  await nextFrame();
}

/** Scrolls to the end of whatever holds the list. @param {Target} target */
async function scrollOn(target) {
  const last = matchesOf(target).at(-1) ?? null;
  const pane = lineage(last).find((at) => at !== document.body && scrolls(at)) ?? document.scrollingElement;
  if (!pane) return false;
  const before = pane.scrollTop;
  // A list that keeps only the rows in view is read a screen at a time, or rows would be missed.
  last?.scrollIntoView({ block: "start", behavior: "instant" });
  if (pane.scrollTop <= before) pane.scrollTo({ top: before + pane.clientHeight * 0.8, behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return pane.scrollTop > before;
}

/** @param {Target} target */
function expectPresent(target) {
  only(someOf(target));
}

/** @param {Target} target */
function expectAny(target) {
  someOf(target);
}

/** @param {Target} target */
function expectGone(target) {
  const found = matchesOf(target)[0];
  if (found) throw new NotReady("still_there", summarize(found));
}
