// Waiting: for the document, for a change, and for a page to be calm.

/** Style and shadow roots change without telling an observer of the document. */
const RECHECK_MS = 50;

/** Deferred scripts have run by then, so the page's handlers are in place. */
const parsed = new Promise((resolve) => {
  if (document.readyState !== "loading") resolve(null);
  addEventListener("DOMContentLoaded", resolve, { capture: true, once: true });
  document.addEventListener("readystatechange", () => document.readyState === "complete" && resolve(null));
});

/** A frame that is out of sight gets no animation frames. */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });
}

/** Whether the document changed before `end` came. @param {Promise<unknown>} end @returns {Promise<boolean>} */
function changesBefore(end) {
  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ changed) => {
      observer.disconnect();
      resolve(changed);
    };
    const observer = new MutationObserver(() => finish(true));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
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

/** Whether the page has nothing left to do, as far as it shows. */
async function isCalm() {
  await parsed;
  const changed = await changesBefore(nextFrame());
  const hasTimers = !dispatchEvent(new Event("skillwatch:timers", { cancelable: true }));
  return !changed && !hasTimers && !passingAnimations().some(movesThings) && !document.querySelector("[aria-busy=true]");
}

async function whenParsed() {
  await parsed;
}
