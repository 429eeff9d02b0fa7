// Waiting: for the document, and for a change.

/** Style and shadow roots change without telling an observer of the document. */
const RECHECK_MS = 50;
/** So long a script from another origin may hold up the document. */
const FOREIGN_SCRIPT_MS = 3000;

/** Deferred scripts have run by then, so the page's handlers are in place. @type {Promise<unknown>} */
let parsed;
onEachDocument(() => (parsed = new Promise(whenParsingEnds)));

/** @param {(value: unknown) => void} resolve */
function whenParsingEnds(resolve) {
  if (document.readyState !== "loading") resolve(null);
  addEventListener("DOMContentLoaded", resolve, { capture: true, once: true });
  document.addEventListener("readystatechange", () => document.readyState === "complete" && resolve(null));
  const giveUp = () => {
    if (isHeldUpFromElsewhere()) resolve(null);
    else if (document.readyState !== "complete") setTimeout(giveUp, FOREIGN_SCRIPT_MS / 10);
  };
  setTimeout(giveUp, FOREIGN_SCRIPT_MS);
}

function isHeldUpFromElsewhere() {
  const missing = [...document.scripts].filter(({ src, async }) => src && !async && !performance.getEntriesByName(src).length);
  return Boolean(document.body) && missing.length > 0 && !missing.some(({ src }) => src.startsWith(`${location.origin}/`));
}

/** A frame that is out of sight gets no animation frames. */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });
}

const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

/** Whether the document changed before `end` came. @param {Promise<unknown>} end @returns {Promise<boolean>} */
function changesBefore(end, counts = () => true) {
  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ changed) => {
      observer.disconnect();
      resolve(changed);
    };
    const observer = new MutationObserver(() => counts() && finish(true));
    observer.observe(document, EVERY_CHANGE);
    end.then(() => finish(false));
  });
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Tries one of these scripts' functions until it is ready or the time is up.
 * @param {string} name @param {unknown} argument @param {number} ms
 */
async function persist(name, argument, ms) {
  const end = performance.now() + ms;
  await parsed;
  for (;;) {
    try {
      return { value: await /** @type {any} */ (globalThis)[name](argument) };
    } catch (error) {
      if (error instanceof Error && error.name === "SyntaxError") return { trouble: new NotReady("bad_skill", error.message) };
      if (!(error instanceof NotReady)) throw error;
      if (performance.now() >= end) return { trouble: error };
    }
    if (await changesBefore(pause(RECHECK_MS))) await nextFrame();
  }
}

/** Animations that will end. @returns {KeyframeEffect[]} */
function passingAnimations() {
  const running = document.getAnimations().filter((animation) => animation.playState === "running");
  const effects = running.flatMap(({ effect }) => (effect instanceof KeyframeEffect ? effect : []));
  return effects.filter((effect) => effect.getComputedTiming().endTime !== Infinity);
}

/** @param {KeyframeEffect} effect */
function movesThings(effect) {
  const geometry = /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|(max|min)?(width|height))/i;
  return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => geometry.test(property)));
}

async function whenParsed() {
  await parsed;
}
