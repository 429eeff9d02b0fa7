// The text that a person sees. An element can be laid out, and so take input, while nothing shows of it.

/** How long a page gets to begin fading in what was scrolled to. */
const FADE_IN_MS = 400;
const MOST_SCROLLS = 8;
/** Some animations begin just above 0, so that the browser draws the element ahead. */
const FAINTEST = 0.01;

/** Whether each faded element showed once it was scrolled to. @type {WeakMap<Element, boolean>} */
const showsWhenReached = new WeakMap();

/** @param {Element} element */
function isAnimated(element) {
  return element.getAnimations().some(({ playState }) => playState === "running");
}

/** Whether it is transparent, or scaled or clipped to nothing. @param {Element} element */
function isFadedOut(element, { opacity, transform, scale, display, clipPath } = getComputedStyle(element)) {
  const fades = (/** @type {Animation} */ { playState, effect }) => playState === "running" && effect instanceof KeyframeEffect && effect.getKeyframes().some((frame) => "opacity" in frame);
  if (Number(opacity || 1) <= FAINTEST) return !element.getAnimations().some(fades);
  const isFlat = () => display !== "inline" && (scale.split(" ", 2).includes("0") || (transform.startsWith("matrix(") && Number.isNaN(new DOMMatrix(transform).inverse().a)));
  return (isFlat() || /^inset\(([\d.px% ]* )?100%|^circle\(0(px|%)/.test(clipPath)) && !isAnimated(element);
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

/** @param {Element} element */
function isBeyondTheScreen(element) {
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  return width * height > 0 && (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) && !isAnimated(element);
}

/** For a fixed box. Under a transformed ancestor, that scrolls like any other. @param {Element} element */
function isParked(element) {
  return isBeyondTheScreen(element) && element instanceof HTMLElement && !element.offsetParent;
}

/** Text for screen readers is put far to the left, where a drawer stays close. @param {DOMRect} box */
function isForScreenReaders({ right }) {
  return right + scrollX < -innerWidth / 2;
}

/** Whether it waits above the page or to its left, as a toast or a drawer that slides in does. @param {Element} element */
function isOffThePage(element) {
  const box = element.getBoundingClientRect();
  const isAtTheLeft = box.right + scrollX <= 0 && !isForScreenReaders(box) && getComputedStyle(document.body).direction === "ltr";
  return box.height > 1 && (box.bottom + scrollY + document.body.scrollTop <= 0 || isAtTheLeft) && !isAnimated(element) && element instanceof HTMLElement && element.offsetParent === document.body;
}

/** A carousel's slides and a list's rows get their turn. @param {Element} element @param {CSSStyleDeclaration} style */
function isOneOfMany(element, { position }) {
  return [element.previousElementSibling, element.nextElementSibling].some((at) => at && patternOf(at) === patternOf(element) && getComputedStyle(at).position === position);
}

/** Whether it is shifted off the screen from a box that no scrolling moves. @param {Element} element @param {CSSStyleDeclaration} style */
function isShiftedOffScreen(element, style) {
  if ((style.transform === "none" && style.translate === "none") || !isBeyondTheScreen(element)) return false;
  // A page that a script scrolls is fixed too, and taller than the screen.
  if ((parentOf(element)?.getBoundingClientRect().bottom ?? 0) > innerHeight + 1) return false;
  const anchor = lineage(element).slice(1).find((at) => scrolls(at) || getComputedStyle(at).position === "fixed");
  return anchor !== undefined && !scrolls(anchor) && !isAnimated(anchor) && !isOneOfMany(element, style);
}

/** Whether it is the far side of a card that turns. @param {Element} element @param {CSSStyleDeclaration} style */
function isTurnedAway(element, { backfaceVisibility }) {
  if (backfaceVisibility !== "hidden") return false;
  const line = lineage(element);
  const turning = line.slice(0, line.findIndex((at) => at !== element && getComputedStyle(at).transformStyle === "flat"));
  return turning.filter((at) => new DOMMatrix(getComputedStyle(at).transform).m33 < 0).length % 2 === 1 && !turning.some(isAnimated);
}

/** Whether it is a drawer or a toast that is shifted out of a box with no scrollbar. @param {Element} element @param {CSSStyleDeclaration} style */
function isSlidAway(element, style) {
  const holder = style.position === "absolute" && element instanceof HTMLElement ? element.offsetParent : null;
  if (!holder || holder === document.body || !/^(hidden|clip)$/.test(getComputedStyle(holder).overflow)) return false;
  const [box, frame] = [element.getBoundingClientRect(), holder.getBoundingClientRect()];
  const [isBeside, isAboveOrBelow] = [box.right <= frame.left || box.left >= frame.right, box.bottom <= frame.top || box.top >= frame.bottom];
  // What is merely placed there may be a slide, or a row of a pane that a script scrolls.
  const isSlide = () => [element.previousElementSibling, element.nextElementSibling].some((at) => at && patternOf(at) === patternOf(element));
  const isOutside = style.transform !== "none" || style.translate !== "none" ? isBeside || isAboveOrBelow : isBeside && !isSlide();
  // What is further down may slide in once it is scrolled to.
  return box.width * box.height > 0 && isOutside && !isForScreenReaders(box) && !isOneOfMany(element, style) && !isOffScreen(holder);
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
  if (style.position === "fixed" ? isParked(element) : isSlidAway(element, style) || isShiftedOffScreen(element, style) || isOtherPage(element)) return true;
  return (style.position === "absolute" && isOffThePage(element)) || isTurnedAway(element, style) || isCollapsed(element, style) || isSkeleton(element, style);
}

/** Whether it shows a coloured bar in place of its text. @param {Element} element */
function isSkeleton(element, style = getComputedStyle(element)) {
  const isClear = (/** @type {string} */ colour) => colour === "rgba(0, 0, 0, 0)";
  const drawsNoLetters = () => isClear(style.webkitTextFillColor) && style.backgroundClip !== "text" && style.textShadow === "none" && style.webkitTextStrokeWidth === "0px";
  return element.firstChild !== null && !element.firstElementChild && drawsNoLetters() && !isClear(style.backgroundColor) && !isControl(element);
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

/** @param {Element} element */
function mayFadeIn(element) {
  const isInvisible = (/** @type {Element | null} */ at) => at !== null && getComputedStyle(at).visibility === "hidden";
  return isFadedOut(element) || (isInvisible(element) && !isInvisible(parentOf(element)));
}

/** Scrolls to each that may fade in then, and back. @param {Element[]} elements */
async function reachFading(elements) {
  const untried = elements.filter((at) => !showsWhenReached.has(at) && mayFadeIn(at) && (isVisible(at) || (at instanceof HTMLElement && at.offsetHeight > 0)) && isOffScreen(at));
  // Of a kind that stays hidden, such as each card's overlay, two are enough.
  const next = () => {
    const hidden = groupBy(elements.filter((at) => showsWhenReached.get(at) === false), patternOf);
    return untried.find((at) => !showsWhenReached.has(at) && (hidden.get(patternOf(at))?.length ?? 0) < 2);
  };
  for (let left = MOST_SCROLLS, element; left-- && (element = next()); ) {
    const places = lineage(element).map((pane) => ({ pane, top: pane.scrollTop, left: pane.scrollLeft }));
    element.scrollIntoView({ block: "center", behavior: "instant" });
    for (const end = performance.now() + FADE_IN_MS; mayFadeIn(element) && performance.now() < end; ) await nextFrame();
    const hasHadItsTime = mayFadeIn(element);
    for (const at of untried) if (at === element || !mayFadeIn(at) || (hasHadItsTime && !isOffScreen(at) && !showsWhenReached.has(at))) showsWhenReached.set(at, !mayFadeIn(at));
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

/** A closed list shows only its choice. @param {Element} element */
function isFoldedOption(element) {
  const list = element instanceof HTMLOptionElement && !element.selected ? element.closest("select") : null;
  return list !== null && !list.multiple && list.size <= 1;
}

/** @param {Element} root */
function seenText(root) {
  if (root === document.body && !isSeen(root)) return "";
  const all = descendants(root);
  return withAllRendered([...lineage(root), ...all], () => {
    const concealed = new Set(all.filter((element) => element.firstChild && (isFoldedOption(element) || conceals(element))));
    return textOf(root, concealed, new Set([...concealed].flatMap(lineage)));
  });
}

/** @param {Target} target */
async function expectShownOnce(target) {
  if (!hasComeAndGone(target) || matchesOf(target).some(isSeen)) only(await someSeen(target));
}

/** @param {Target} target */
async function expectAnySeen(target) {
  await someSeen(target);
}

/** @param {Target} target */
async function expectGone(target) {
  const matches = matchesOf(target);
  // A skeleton hides its text, but is there to be seen.
  const isABar = (/** @type {Element} */ at) => isSkeleton(at) && !isFadedOut(at) && !lineage(at).slice(1).some(conceals);
  const found = (await showingText(await seenAmong(matches), target))[0] ?? matches.find(isABar);
  if (found) throw new NotReady("still_there", summarize(found));
}
