// Makes an element ready for input, and sees to it that the input lands on it or nowhere.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {"click" | "toggle" | "hover" | "fill" | "select" | "focus" | "see" | "upload"} Purpose
 * @typedef {{ until: number, isPointer: boolean, verdict?: "landed" | "missed", survivedPress?: boolean, objection?: string }} Watch
 */

/** The element that the last `prepare` found. @type {Element} */
let chosen = document.createElement("html");
/** @type {Purpose} */
let chosenFor = "see";
/** @type {Watch | null} */
let watch = null;

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];

/** The page may have changed between the last look and the input, so the first event decides. @param {Event} event */
function screenInput(event) {
  if (!watch || !event.isTrusted) return;
  const hit = event.composedPath()[0];
  const isOnTarget = watch.isPointer ? hit instanceof Element && receives(chosen, hit) : chosen.isConnected;
  watch.verdict ??= isOnTarget && Date.now() <= watch.until ? "landed" : "missed";
  if (event instanceof PointerEvent && event.type === "pointerdown" && watch.verdict === "landed" && hit instanceof Element) followIfPushed(event, hit);
  // Replaced between press and release, and not by the press: no click is going to follow.
  if (event.type === "pointerup" && watch.survivedPress && !chosen.isConnected) watch.verdict = "missed";
  if (event.type === "pointerup") [watch.survivedPress, watch.objection] = [false, lostFilling(chosen)];
  // Enter in a field presses its form's button.
  if (event.type === "click" && !watch.isPointer && hit instanceof Element) watch.objection = lostFilling(hit);
  if (watch.verdict === "missed" || watch.objection) {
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

/** Whether the input reached its element, or else why it was kept back. */
function endWatch() {
  const ended = watch;
  watch = null;
  // No watch means a new document, which only input that landed can have brought.
  if (!ended) return true;
  if (ended.objection) return ended.objection;
  // A press that the page has had is never repeated, even if it has got past the screen.
  return ended.verdict ? ended.verdict === "landed" : !ended.isPointer || ended.survivedPress !== undefined;
}

/** Whether a press on `hit` goes to `element`. @param {Element} element @param {Element} hit */
function receives(element, hit) {
  const owner = lineage(element).find((at) => at.matches("button, a[href], [role=button], [role=link]")) ?? element;
  // A link in a label takes the press for itself.
  const taker = lineage(hit).find((at) => at.matches("label, a[href], button"));
  const opensByItsBox = element instanceof HTMLSelectElement || (isParkedList(element) && hit.closest("a, button") === null);
  return lineage(hit).includes(owner) || (taker instanceof HTMLLabelElement && taker.control === element) || isHintOver(element, hit) || (chosenFor === "toggle" && isDrawnFor(element, hit)) || (opensByItsBox && Boolean(standInFor(element)?.contains(hit)));
}

/** Whether it is drawn for a transparent box, though the markup does not tie them. Only `check` sees whether that works. @param {Element} box @param {Element} hit */
function isDrawnFor(box, hit) {
  const isUntiedLabel = hit instanceof HTMLLabelElement && !hit.control && box.nextElementSibling === hit;
  return (isUntiedLabel && getComputedStyle(box).opacity === "0") || Boolean(skinOf(box)?.contains(hit));
}

/** Whether it is drawn over a text field as a placeholder is. @param {Element} field @param {Element} hit */
function isHintOver(field, hit) {
  if (!takesText(field) || hit.closest("a[href], button, [role=button], input, select, textarea") || !lineage(field).slice(1, 3).some((wrapper) => wrapper.contains(hit))) return false;
  const [outer, inner, slack] = [field.getBoundingClientRect(), hit.getBoundingClientRect(), 12];
  const isOnlyText = getComputedStyle(hit).backgroundColor === "rgba(0, 0, 0, 0)" && squash(hit.textContent) !== "";
  return !hit.contains(field) && inner.left >= outer.left - slack && (isOnlyText || inner.right <= outer.right + slack) && inner.top >= outer.top - slack && inner.bottom <= outer.bottom + slack;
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

/** Where a label can be pressed that has a link in its middle. @param {Element} label @returns {Point[]} */
function endsOf(label) {
  return [...label.getClientRects()].flatMap(({ left, right, top, height }) => [left + 3, right - 3].map((x) => ({ x, y: top + Math.min(height / 2, 10) })));
}

/** What lay over the element when it was last found covered. @type {Element | null} */
let cover = null;

/** Scrolls until the element can be hit, trying other places in case a sticky bar is over it. @param {Element} element */
function reach(element) {
  cover = null;
  const drawn = standInFor(element);
  for (const block of /** @type {const} */ ([null, "center", "end", "start"])) {
    if (block) (drawn ?? element).scrollIntoView({ block, inline: "center", behavior: "instant" });
    for (const point of [middleOf(element), ...(drawn ? [middleOf(drawn), ...endsOf(drawn)] : [])]) {
      const hit = point && elementAt(point);
      if (point && hit && receives(element, hit)) return point;
      cover ??= block && hit ? hit : null;
    }
  }
  if (!cover) throw new NotReady("hidden");
  throw new NotReady("covered", summarize(overlayAround(cover)));
}

/** What holds the chosen element too does not lie over it. @param {Element} element */
function overlayAround(element) {
  const line = lineage(element).filter((at) => !lineage(chosen).includes(at));
  const dialog = line.find((at) => at.matches("dialog, [role=dialog], [role=alertdialog]"));
  return dialog ?? line.findLast((at) => getComputedStyle(at).position === "fixed") ?? document.querySelector(":modal") ?? element;
}

/** An element has come in by this age. One that goes on pulsing or drifting is left to `holdStill`. @param {KeyframeEffect} effect */
function isYoung(effect) {
  const { localTime, delay = 0 } = effect.getComputedTiming();
  return Number(localTime) - delay < 700;
}

/** @param {Element} element */
async function holdStill(element) {
  const [before, began] = [element.getBoundingClientRect(), Number(document.timeline.currentTime)];
  await nextFrame();
  // Between frames, animations are already at the time of the next.
  if (Number(document.timeline.currentTime) - began < 8 && lineage(element).some(isAnimated)) await nextFrame();
  const after = element.getBoundingClientRect();
  const shift = Math.hypot(after.left + after.right - before.left - before.right, after.top + after.bottom - before.top - before.bottom) / 2;
  // One that pulses stays where it is. One that bobs for ever is pressed as it passes.
  const bobs = () => lineage(element).some((at) => at.getAnimations().some(({ effect }) => effect?.getComputedTiming().endTime === Infinity));
  if (!element.isConnected || (shift > 0.1 && !(shift < after.height / 4 && bobs()))) throw new NotReady("moving");
}

/**
 * Whether the browser alone will follow or submit it, and the page has nothing going that could move it.
 * @param {Element} element @param {{ own: number, delegated: number }} listeners
 */
function leavesAStillPage(element, { own, delegated }) {
  const leaves = Boolean(isPlainLink(element) || (element.matches(SUBMIT) && element.closest("form"))) && own + delegated === 0;
  return leaves && window === top && document.readyState === "complete" && !scrollY && !document.getAnimations().length && !pageTasks().some((task) => task.pending);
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

/** No pointer reaches it and it has nothing to choose, so the box that is drawn for it may fetch the options. @param {Element} element */
function isHollowList(element) {
  return element instanceof HTMLSelectElement && ![...element.options].some(({ value }) => value) && (element.offsetWidth <= 1 || getComputedStyle(element).pointerEvents === "none") && standInFor(element) !== undefined;
}

/** `ListKind` in Rust. @param {Element} element */
function listKindOf(element) {
  if (element instanceof HTMLSelectElement) return isHollowList(element) ? "hollow" : "native";
  if (element instanceof HTMLInputElement && element.list && (element.list.options.length || !isCustomList(element))) return "datalist";
  return isCustomList(element) ? "drawn" : null;
}

/** @param {{ target: Target, purpose: Purpose }} request */
async function prepare({ target, purpose }) {
  const found = only(someOf(target, purpose === "upload" && !matchesOf(target).length));
  const element = ["fill", "select", "upload"].includes(purpose) ? controlOf(found) : found;
  const replaces_the_last = !chosen.isConnected;
  [chosen, chosenFor] = [element, purpose];
  const ready = { replaces_the_last, origin: self.origin, summary: summarize(element), point: { x: 0, y: 0 }, list: listKindOf(element), is_plain_link: isPlainLink(element), is_loading: isLoading(), listeners: listenersOf(element, purpose === "hover") };
  // It would load only once it is scrolled to.
  if (element instanceof HTMLIFrameElement && element.loading === "lazy") element.loading = "eager";
  if (purpose === "see" || purpose === "upload") return ready;
  if (!(element instanceof HTMLSelectElement) && ((purpose === "select" && !ready.list) || (purpose === "fill" && !takesText(element)))) {
    throw new NotReady("wrong_kind", ready.summary);
  }
  if (purpose !== "hover" && isDisabled(controlOf(element))) throw new NotReady("disabled");
  // To keep autofill away, a field may be read-only until it has the focus.
  if (purpose === "fill" && element.matches("[readonly][onfocus]")) focusChosen();
  if (purpose === "fill" && element.matches("[readonly]")) throw new NotReady("disabled");
  const line = lineage(element);
  if (passingAnimations().some((effect) => effect.target && line.includes(effect.target) && movesThings(effect) && isYoung(effect))) {
    throw new NotReady("moving");
  }
  // Keys reach a field that is clipped away, and drawn by its wrapper, as by a slider's thumb.
  const clipped = purpose === "focus" ? line.slice(0, 2).findLast((at) => at.getBoundingClientRect().width <= 1 && at.checkVisibility()) : undefined;
  const slider = purpose === "fill" && element.matches("input[type=range]") ? element : undefined;
  if (purpose === "fill") leaveFieldThatCovers(element);
  ready.point = reach((clipped ?? slider)?.parentElement ?? element);
  // Keys go to the element wherever it is; only a pointer can miss one that a script moves.
  if (purpose === "hover" || purpose === "toggle" || (purpose === "click" && !leavesAStillPage(element, ready.listeners))) await holdStill(element);
  return ready;
}

/** The last field's suggestions close as it is left, which it is about to be. @param {Element} next */
function leaveFieldThatCovers(next) {
  if (!(lastEdited instanceof HTMLElement) || lastEdited === next || !lastEdited.matches(":focus")) return;
  const middle = middleOf(next);
  const hit = middle && elementAt(middle);
  if (hit && !receives(next, hit)) lastEdited.blur();
}

/** A field that loses the focus may show a message, and so push a button away between press and release. @param {PointerEvent} press @param {Element} hit */
function followIfPushed(press, hit) {
  const leavesAField = lastEdited instanceof Element && lastEdited !== chosen && lastEdited.matches(":focus");
  if (leavesAField && chosen.matches(":is(button, a[href], input, [role=button]):not([aria-haspopup], [role=combobox])")) hit.setPointerCapture(press.pointerId);
}

/** @param {Watch} next */
function startWatch(next) {
  if (!chosen.isConnected) throw new NotReady("moving");
  listen();
  watch = next;
}

/** For a key with no target, which lands wherever the focus is. */
function watchAnyKey() {
  listen();
  watch = { until: Infinity, isPointer: false, verdict: "landed" };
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

/** @param {Target} target */
function expectPresent(target) {
  only(someOf(target));
}

/** @param {Target} target */
function expectAny(target) {
  someOf(target);
}

/** From the middle of the chosen element to a point that is counted from its corner. @param {[number, number]} point */
function offsetInChosen([x, y]) {
  const [box, middle] = [chosen.getBoundingClientRect(), middleOf(chosen) ?? { x: 0, y: 0 }];
  return { x: box.left + chosen.clientLeft + x - middle.x, y: box.top + chosen.clientTop + y - middle.y };
}
