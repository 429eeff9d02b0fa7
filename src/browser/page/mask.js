// Blacks out what holds a secret while a screenshot is taken. The page hands over its texts, and
// Rust says which to hide, so that no secret is given to a frame that did not have it.

/** @type {Element[]} */
let maskable = [];
/** @type {Animation[]} */
let masks = [];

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
  masks = indexes.map((index) => maskable[index].animate([black, black], { duration: 0, fill: "forwards" }));
  await nextFrame();
  await nextFrame();
}

function unmask() {
  for (const animation of masks.splice(0)) animation.cancel();
}
