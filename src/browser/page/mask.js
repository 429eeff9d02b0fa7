// Blacks out what holds a secret while a screenshot is taken. The page hands over its texts, and
// Rust says which to hide, so that no secret is given to a frame that did not have it.

/** @type {Element[]} */
let maskable = [];
/** @type {Animation[]} */
const masks = [];

function maskableTexts() {
  const hasOwnText = (/** @type {Element} */ element) => [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
  maskable = descendants(document).filter((element) => (element.matches("input, textarea, select") || hasOwnText(element)) && isVisible(element));
  const isInline = (/** @type {Node} */ node) => !(node instanceof Element) || getComputedStyle(node).display === "inline";
  return maskable.map((element) => {
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value || element.placeholder;
    if (element instanceof HTMLSelectElement) return [...element.options].map(({ label }) => label).join("\n");
    return [...element.childNodes].filter(isInline).map((node) => node.textContent).join("");
  });
}

/** An animation changes the look and leaves the document as it is. @param {number[]} indexes */
async function mask(indexes) {
  const black = { filter: "brightness(0)", backgroundColor: "#000" };
  masks.push(...indexes.map((index) => maskable[index].animate([black, black], { duration: 0, fill: "forwards" })));
  await nextFrame();
  await nextFrame();
}

/** Marks a target's matches until `unmask`. A list is not scrolled, as that may make it grow. @param {Target} target */
function outline(target) {
  const found = someOf(target).slice(0, 50);
  if (found.length === 1) found[0].scrollIntoView({ block: "nearest", behavior: "instant" });
  const line = { outlineStyle: "solid", outlineWidth: "4px", outlineColor: "#e5197d", outlineOffset: "3px" };
  masks.push(...found.map((element) => element.animate([line, line], { duration: 0, fill: "forwards" })));
}

function unmask() {
  for (const animation of masks.splice(0)) animation.cancel();
}
