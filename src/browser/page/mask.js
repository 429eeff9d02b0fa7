// Blacks out what holds a secret while a picture is taken. The page hands over its texts, and
// Rust says which to hide, so that no secret is given to a frame that did not have it.

/** @typedef {{ text: string, kind: "text" | "field" | "box" }} Maskable */

/** @type {Element[]} */
let maskable = [];
/** @type {Map<Node, Animation>} */
const masks = new Map();
/** What has come up unmasked since the texts were handed over. @type {Maskable[]} */
let lateTexts = [];
/** @type {(() => void) | undefined} */
let stopNotingLateTexts;
/** @type {Animation[]} */
const outlines = [];

/** @param {Node} node @returns {Maskable} */
function shownBy(node) {
  if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
    const kind = node.maxLength === 1 || node.autocomplete === "one-time-code" ? "box" : "field";
    return node.value ? { text: node.value, kind } : { text: node.placeholder, kind: "text" };
  }
  if (node instanceof HTMLSelectElement) return { text: [...node.options].map(({ label }) => label).join("\n"), kind: "text" };
  const isInline = (/** @type {Node} */ child) => !(child instanceof Element) || getComputedStyle(child).display === "inline";
  const text = [...node.childNodes].filter(isInline).map((child) => child.textContent).join("");
  return { text, kind: node instanceof HTMLElement && node.isContentEditable ? "field" : "text" };
}

function elementsWithText() {
  const hasOwnText = (/** @type {Element} */ element) => [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
  return descendants(document).filter((element) => (element.matches("input, textarea, select") || hasOwnText(element)) && isVisible(element));
}

function maskableTexts() {
  endMasking();
  const noteInput = (/** @type {Event} */ event) => {
    const field = /** @type {Node} */ (event.composedPath()[0]);
    if (!masks.has(field)) lateTexts.push(shownBy(field));
  };
  const observer = new MutationObserver((changes) => {
    const nodes = changes.flatMap((change) => (change.type === "characterData" ? [change.target] : [...change.addedNodes]));
    for (const node of nodes) if (!masks.has(node.parentNode ?? node)) lateTexts.push({ text: node.textContent ?? "", kind: "text" });
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  addEventListener("input", noteInput, true);
  stopNotingLateTexts = () => {
    observer.disconnect();
    removeEventListener("input", noteInput, true);
  };
  return (maskable = elementsWithText()).map(shownBy);
}

/** An animation changes the look and leaves the document as it is. @param {number[]} indexes */
async function mask(indexes) {
  const black = { filter: "brightness(0)", backgroundColor: "#000" };
  for (const element of indexes.map((index) => maskable[index])) masks.set(element, element.animate([black, black], { duration: 0, fill: "forwards" }));
  await nextFrame();
  await nextFrame();
}

/** Gives all that the picture may have shown unmasked. */
function unmask() {
  const unmasked = [...lateTexts, ...elementsWithText().filter((element) => !masks.has(element)).map(shownBy)];
  endMasking();
  return unmasked;
}

function endMasking() {
  stopNotingLateTexts?.();
  masks.forEach((animation) => animation.cancel());
  masks.clear();
  lateTexts = [];
}

/** Marks a target's matches until `removeOutlines`. A list is not scrolled, as that may make it grow. @param {Target} target */
function outline(target) {
  const found = someOf(target).slice(0, 50);
  if (found.length === 1) found[0].scrollIntoView({ block: "nearest", behavior: "instant" });
  const line = { outlineStyle: "solid", outlineWidth: "4px", outlineColor: "#e5197d", outlineOffset: "3px" };
  outlines.push(...found.map((element) => element.animate([line, line], { duration: 0, fill: "forwards" })));
}

function removeOutlines() {
  for (const animation of outlines.splice(0)) animation.cancel();
}
