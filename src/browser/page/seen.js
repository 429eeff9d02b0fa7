// The text that a person sees. An element can be laid out, and so take input, while nothing shows of it.

/** How long a page gets to begin fading in what was scrolled to. */
const FADE_IN_MS = 400;

/** Whether each faded element showed once it was scrolled to. @type {WeakMap<Element, boolean>} */
const showsWhenReached = new WeakMap();

/** @param {Element} element */
function isAnimated(element) {
  return element.getAnimations().some(({ playState }) => playState === "running");
}

/** Whether it is transparent, or scaled or clipped to nothing. @param {Element} element */
function isFadedOut(element, { opacity, transform, scale, display, clipPath } = getComputedStyle(element)) {
  const isFlat = () => display !== "inline" && (scale.split(" ", 2).includes("0") || (transform.startsWith("matrix(") && Number.isNaN(new DOMMatrix(transform).inverse().a)));
  return (opacity === "0" || isFlat() || /^inset\(([\d.px% ]* )?100%|^circle\(0(px|%)/.test(clipPath)) && !isAnimated(element);
}

/** @param {Element} element */
function isOffScreen(element) {
  const box = element.getBoundingClientRect();
  // Pages wait until it is well inside.
  if (box.top <= innerHeight * 0.7 && box.bottom >= 0) return false;
  const isPane = (/** @type {Element} */ at) => at !== element && scrolls(at);
  const anchor = lineage(element).find((at) => isPane(at) || getComputedStyle(at).position === "fixed");
  return !anchor || isPane(anchor);
}

/** Whether a box that no scrolling moves lies beyond the screen's edge. @param {Element} element */
function isParked(element) {
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  const isOutside = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
  // Under a transformed ancestor it scrolls like any other.
  return width * height > 0 && isOutside && !isAnimated(element) && element instanceof HTMLElement && !element.offsetParent;
}

/** Whether it waits above the top of the page, as a toast that slides in does. @param {Element} element */
function isAboveThePage(element) {
  const { bottom, height } = element.getBoundingClientRect();
  return height > 1 && bottom + scrollY + document.body.scrollTop <= 0 && !isAnimated(element) && element instanceof HTMLElement && element.offsetParent === document.body;
}

/** Whether it is a drawer or a toast that is shifted out of a box with no scrollbar. @param {Element} element @param {CSSStyleDeclaration} style */
function isSlidAway(element, style) {
  const { position } = style;
  const holder = position === "absolute" && (style.transform !== "none" || style.translate !== "none") && element instanceof HTMLElement ? element.offsetParent : null;
  if (!holder || holder === document.body || !/^(hidden|clip)$/.test(getComputedStyle(holder).overflow)) return false;
  const [box, frame] = [element.getBoundingClientRect(), holder.getBoundingClientRect()];
  const isOutside = box.right <= frame.left || box.left >= frame.right || box.bottom <= frame.top || box.top >= frame.bottom;
  // A carousel's slides and a list's rows get their turn, and what is further down may slide in once it is scrolled to.
  const isOneOfMany = [element.previousElementSibling, element.nextElementSibling].some((at) => at && patternOf(at) === patternOf(element) && getComputedStyle(at).position === position);
  return box.width * box.height > 0 && isOutside && !isOneOfMany && !isOffScreen(holder);
}

/** Whether it is a wizard's page that lies out of view. Unlike in a carousel, the flow has worked on one of its pages. @param {Element} element */
function isOtherPage(element) {
  const track = element.parentElement;
  if (!track || ![lastEdited, chosen].some((used) => used instanceof Element && used !== track && track.contains(used))) return false;
  const frame = lineage(track).slice(0, 2).find((at) => !at.matches("html, body") && /^(hidden|clip)$/.test(getComputedStyle(at).overflowX));
  if (!frame || /auto|scroll/.test(getComputedStyle(track).overflowX)) return false;
  const [box, view] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
  return box.width > view.width / 2 && (box.right <= view.left + 1 || box.left >= view.right - 1) && !isAnimated(track) && !isAnimated(element);
}

/** An opaque box with no controls that fills the screen, and lies over all other text. */
function loadingScreen() {
  const fillsTheScreen = (/** @type {Element} */ at) => {
    const [{ position, backgroundColor, opacity }, { width, height }] = [getComputedStyle(at), at.getBoundingClientRect()];
    return position === "fixed" && backgroundColor.startsWith("rgb(") && opacity === "1" && width >= innerWidth * 0.98 && height >= innerHeight * 0.98;
  };
  const screen = lineage(elementAt({ x: innerWidth / 2, y: innerHeight / 2 })).find(fillsTheScreen);
  if (!screen || squash(textOf(screen)).length > 100 || descendants(screen).some((at) => at.matches("iframe, a[href], button, input"))) return undefined;
  const holders = new Set(textNodesOf(document.body).flatMap((text) => (text.data.trim() && parentOf(text)) || []));
  const others = [...holders].filter((at) => !screen.contains(at) && isVisible(at) && middleOf(at));
  const isBehind = (/** @type {Element} */ at) => getComputedStyle(at).pointerEvents !== "none" && screen.contains(elementAt(/** @type {Point} */ (middleOf(at))));
  return others.length && others.every(isBehind) ? screen : undefined;
}

/** Whether it hides all that is in it, though that is laid out. @param {Element} element */
function conceals(element) {
  const style = getComputedStyle(element);
  if (isFadedOut(element, style)) return !(showsWhenReached.get(element) && isOffScreen(element));
  if (style.position === "fixed" ? isParked(element) : isSlidAway(element, style) || isOtherPage(element)) return true;
  return (style.position === "absolute" && isAboveThePage(element)) || isCollapsed(element, style);
}

/** Whether it has no height or no width, and clips all that is in it. @param {Element} element @param {CSSStyleDeclaration} style */
function isCollapsed(element, { overflow, overflowX, overflowY, display }) {
  if (overflow === "visible" || /^(inline|contents|none)$/.test(display) || !(element instanceof HTMLElement) || element.matches("html, body")) return false;
  const escapes = (/** @type {Element} */ at) => {
    const { position } = getComputedStyle(at);
    return position === "fixed" || (position === "absolute" && at instanceof HTMLElement && at.offsetParent !== null && !lineage(at.offsetParent).includes(element));
  };
  const hasNoRoom = (overflowY !== "visible" && element.clientHeight === 0) || (overflowX !== "visible" && element.clientWidth === 0);
  return hasNoRoom && !descendants(element).some(escapes);
}

/** @param {Element} element */
function isSeen(element) {
  return !lineage(element).some(conceals);
}

/** Scrolls to each that may fade in then, and back. @param {Element[]} elements */
async function reachFading(elements) {
  const isInvisible = (/** @type {Element | null} */ at) => at !== null && getComputedStyle(at).visibility === "hidden";
  const isDue = (/** @type {Element} */ at) => isFadedOut(at) || (isInvisible(at) && !isInvisible(parentOf(at)));
  const untried = elements.filter((at) => !showsWhenReached.has(at) && isDue(at) && (isVisible(at) || (at instanceof HTMLElement && at.offsetHeight > 0)) && isOffScreen(at));
  for (const element of untried.slice(0, 8)) {
    const places = lineage(element).map((pane) => ({ pane, top: pane.scrollTop, left: pane.scrollLeft }));
    element.scrollIntoView({ block: "center", behavior: "instant" });
    for (const end = performance.now() + FADE_IN_MS; isDue(element) && performance.now() < end; ) await nextFrame();
    showsWhenReached.set(element, !isDue(element));
    for (const { pane, top, left } of places) pane.scrollTo({ top, left, behavior: "instant" });
  }
}

/** The matches that show. A control is often transparent under what is drawn for it. @param {Element[]} found */
async function seenAmong(found) {
  if (!found.some(isSeen)) await reachFading(found.flatMap(lineage));
  return found.filter((element) => isSeen((isControl(element) && parentOf(element)) || element));
}

/** Those in which the target's `has_text` shows. @param {Element[]} found @param {Target} target */
async function showingText(found, { has_text }) {
  if (has_text === undefined) return found;
  const has = (/** @type {string} */ text) => fold(text).includes(fold(has_text));
  const shows = (/** @type {Element} */ at) => has(seenText(at)) || !has(renderedText(at));
  if (!found.some(shows)) await reachFading(found.flatMap((at) => descendants(at)));
  return found.filter(shows);
}

/** @param {Target} target */
async function someSeen(target) {
  const found = matchesOf(target);
  if (!found.length) await reachFading(someOf(target, true).flatMap(lineage));
  const seen = await showingText(await seenAmong(found.length ? found : someOf(target)), target);
  if (!seen.length) throw new NotReady("hidden");
  return seen;
}

/**
 * Looks while the browser renders what it skips far from the screen. An animation leaves the document as it is.
 * @template T @param {Element[]} elements @param {() => T} look
 */
function withAllRendered(elements, look) {
  const shown = { contentVisibility: "visible" };
  const skippable = [...new Set(elements)].filter((element) => getComputedStyle(element).contentVisibility === "auto");
  const animations = skippable.map((element) => element.animate([shown, shown], { duration: 0, fill: "forwards" }));
  try {
    return look();
  } finally {
    for (const animation of animations) animation.cancel();
  }
}

/** Its text, even where the browser has skipped drawing it. @param {Element} element */
function renderedText(element) {
  const text = textOf(element);
  // `checkVisibility` cannot tell, once it has been rendered for a look.
  return text.trim() || !element.textContent?.trim() ? text : withAllRendered(lineage(element), () => textOf(element));
}

/** @param {Element} root */
function seenText(root) {
  if (root === document.body && !isSeen(root)) return "";
  const all = descendants(root);
  return withAllRendered([...lineage(root), ...all], () => {
    const concealed = new Set(all.filter((element) => element.firstChild && conceals(element)));
    return textOf(root, concealed, new Set([...concealed].flatMap(lineage)));
  });
}

/** @param {Target} target */
async function expectOneSeen(target) {
  only(await someSeen(target));
}

/** @param {Target} target */
async function expectAnySeen(target) {
  await someSeen(target);
}

/** @param {Target} target */
async function expectGone(target) {
  const [found] = await showingText(await seenAmong(matchesOf(target)), target);
  if (found) throw new NotReady("still_there", summarize(found));
}
