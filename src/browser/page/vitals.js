// The Web Vitals of a tab's document, by the definitions of the `web-vitals` library.

/** Layout shifts belong to one burst while they are this close, and for this long at most. */
const [SHIFT_GAP_MS, SHIFT_BURST_MS] = [1000, 5000];
/** The browser reports no quicker event, apart from the first input. */
const SLOW_EVENT_MS = 40;
/** INP passes over the worst interaction in each so many. */
const INTERACTIONS_PER_OUTLIER = 50;
/** How long a page with something to show gets for its first paint. */
const FIRST_PAINT_MS = 200;

/** The fields of `Vitals` in Rust. @type {{ url: string, ttfb?: number, fcp?: number, lcp?: number, inp?: number, cls: number }} */
const vitals = { url: location.href, cls: 0 };
let shiftBurst = { first: -Infinity, last: -Infinity, sum: 0 };
/** The longest event of each interaction. @type {Map<number, number>} */
const interactions = new Map();
let onVitals = () => {};

/** @type {Record<string, (entry: any) => void>} */
const VITAL_ENTRIES = {
  paint({ name, startTime }) {
    if (name === "first-contentful-paint") vitals.fcp = Math.round(startTime);
  },
  "largest-contentful-paint"({ startTime }) {
    vitals.lcp = Math.round(startTime);
  },
  "layout-shift"({ startTime, value, hadRecentInput }) {
    if (hadRecentInput) return;
    const { first, last, sum } = shiftBurst;
    const goesOn = startTime - last < SHIFT_GAP_MS && startTime - first < SHIFT_BURST_MS;
    shiftBurst = { first: goesOn ? first : startTime, last: startTime, sum: value + (goesOn ? sum : 0) };
    vitals.cls = Math.max(vitals.cls, Number(shiftBurst.sum.toFixed(4)));
  },
  event: (entry) => entry.interactionId && noteInteraction(entry),
  "first-input": noteInteraction,
};

/** @param {{ interactionId: number, duration: number }} entry */
function noteInteraction({ interactionId, duration }) {
  interactions.set(interactionId, Math.max(interactions.get(interactionId) ?? 0, duration));
  const worst = [...interactions.values()].sort((one, other) => other - one).slice(0, 10);
  const outliers = Math.floor((/** @type {any} */ (performance).interactionCount ?? 0) / INTERACTIONS_PER_OUTLIER);
  vitals.inp = Math.round(worst[Math.min(outliers, worst.length - 1)]);
}

/** @param {PerformanceEntry[]} entries */
function reportVitals(entries) {
  for (const entry of entries) VITAL_ENTRIES[entry.entryType](entry);
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (navigation?.responseStart > 0) vitals.ttfb = Math.round(navigation.responseStart);
  /** @type {any} */ (window).skillwatchVitals?.(JSON.stringify(vitals));
  onVitals();
}

/** @type {PerformanceObserver | undefined} */
let vitalsObserver;
onEachDocument(() => {
  if (window !== top || !location.protocol.startsWith("http")) return;
  vitals.url = location.href;
  vitalsObserver = new PerformanceObserver((list) => reportVitals(list.getEntries()));
  for (const type of Object.keys(VITAL_ENTRIES)) {
    vitalsObserver.observe(/** @type {PerformanceObserverInit} */ ({ type, buffered: true, durationThreshold: SLOW_EVENT_MS }));
  }
  // A page may be left before it has painted.
  addEventListener("DOMContentLoaded", () => reportVitals([]), { capture: true, once: true });
});

/** Until it is painted, the largest paint is not known. */
function hasAnImageToCome() {
  const isInView = (/** @type {DOMRect} */ box) => box.top < innerHeight && box.bottom >= 0;
  return [...document.images].some((image) => !image.complete && image.checkVisibility() && isInView(image.getBoundingClientRect()));
}

/** @param {boolean} isChecked @param {number} ms */
async function awaitVitals(isChecked, ms) {
  if (!vitalsObserver) return;
  if (isChecked) {
    if (document.readyState !== "complete") await Promise.race([pause(ms), new Promise((loaded) => addEventListener("load", loaded))]);
    const end = performance.now() + ms;
    while (hasAnImageToCome() && performance.now() < end) await pause(RECHECK_MS);
    // A paint is reported once its frame has been presented.
    for (let frame = 0; frame < 3; frame++) await nextFrame();
    await pause(SLOW_EVENT_MS);
  }
  const painted = new Promise((resolve) => (onVitals = () => vitals.lcp !== undefined && resolve(null)));
  reportVitals(vitalsObserver.takeRecords());
  // The browser reports no largest paint once there has been input.
  if (vitals.lcp === undefined && !(lastInput && vitals.fcp) && document.body?.innerText.trim()) await Promise.race([painted, pause(isChecked ? FIRST_PAINT_MS * 10 : FIRST_PAINT_MS)]);
  if (!hasAnImageToCome()) return;
  vitals.lcp = undefined;
  reportVitals([]);
}
