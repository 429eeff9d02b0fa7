// The baseline's ranking: a weighted sum of attribute similarities, with no threshold.

/**
 * @typedef {import("playwright-core").Locator} Locator
 * @typedef {{ words: Record<string, string>, x: number, y: number, area: number, shown: boolean }} Traits
 */

/** @type {Record<string, number>} */
const WEIGHTS = { tag: 1.5, id: 1.5, name: 1.5, text: 1.5, around: 1.5, class: 0.5, href: 0.5, type: 0.5, path: 0.5 };

/** Runs in the page, on one element or on several.
 * @param {Element | Element[]} elements @returns {Traits[]} */
export function describe(elements) {
  const short = (/** @type {string | null | undefined} */ text) =>
    (text ?? "").replace(/\s+/g, " ").trim().slice(0, 80);
  return (Array.isArray(elements) ? elements : [elements]).map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? "";
    const path = [];
    for (let above = element.parentElement; above; above = above.parentElement) path.push(above.localName);
    const label = /** @type {HTMLInputElement} */ (element).labels?.[0]?.textContent;
    const words = {
      ...Object.fromEntries(["id", "name", "class", "href", "type"].map((name) => [name, attribute(name)])),
      tag: element.localName,
      text: short(label || attribute("aria-label") || short(element.textContent) || attribute("title") || attribute("value")),
      around: short(element.parentElement?.textContent),
      path: path.join("/"),
    };
    const shown = width * height > 0 && element.checkVisibility({ visibilityProperty: true });
    return { words, x, y, area: width * height, shown };
  });
}

/** Shared letter pairs, from 0 to 1. @param {string} a @param {string} b */
export function likeness(a, b) {
  const pairs = (/** @type {string} */ text) =>
    new Set([...text.toLowerCase()].map((_, at, all) => `${all[at - 1]}${all[at]}`));
  const [left, right] = [pairs(a), pairs(b)];
  const shared = [...left].filter((pair) => right.has(pair)).length;
  return a && b ? (2 * shared) / (left.size + right.size) : 0;
}

/** @param {Traits} old @param {Traits} candidate */
function score(old, candidate) {
  const near = Math.max(0, 1 - Math.hypot(old.x - candidate.x, old.y - candidate.y) / 500);
  const size = Math.min(old.area, candidate.area) / Math.max(old.area, candidate.area);
  const alike = Object.entries(WEIGHTS).map(([trait, weight]) => weight * likeness(old.words[trait], candidate.words[trait]));
  return alike.reduce((sum, part) => sum + part, (near + size) / 2);
}

/** The best visible element below any of `roots`, shadow roots included.
 * @param {Traits} old @param {Locator[]} roots */
export async function mostSimilar(old, roots) {
  let best;
  for (const root of roots) {
    const all = root.locator("*");
    for (const [at, candidate] of (await all.evaluateAll(describe)).entries()) {
      const points = candidate.shown ? score(old, candidate) : 0;
      if (points > (best?.points ?? 0)) best = { points, element: all.nth(at) };
    }
  }
  if (!best) throw new Error("the page is empty");
  return best.element;
}
