// The page as one tree, through open shadow roots. These scripts run in an isolated world, where
// nothing that the page does to JavaScript's built-ins can reach them.

/** @type {(() => void)[]} */
const documentSetUps = [];
let enteredDocument = document;

/** A popup's or a frame's page may take over the window of its first, blank document, and with it these scripts. @param {() => void} setUp */
function onEachDocument(setUp) {
  documentSetUps.push(setUp);
  setUp();
}

/** Called for each new document of a window that has these scripts already. */
function enterDocument() {
  if (enteredDocument === document) return;
  enteredDocument = document;
  // Chromium skips the capture phase until a listener for it is added under the new document.
  addEventListener("skillwatch", () => {}, true);
  for (const setUp of documentSetUps) setUp();
}

const INVISIBLE = /[\u200b\u00ad]/g;

/** @param {string | null | undefined} text */
function squash(text) {
  return (text ?? "").replace(INVISIBLE, "").replace(/\s+/g, " ").trim();
}

/** As `fold` in Rust. @param {string} text */
function fold(text) {
  return foldCase(squash(text));
}

/** @param {string} text */
function foldCase(text) {
  const lower = text.normalize().toLowerCase();
  if (!/[ßıΐ-ώ]|\u0307/.test(lower)) return lower;
  const plain = lower.normalize("NFD").replace(/(?<=i)\u0307|(?<=[α-ω]\u0308?)\u0301/g, "");
  return plain.replaceAll("ß", "ss").replaceAll("ς", "σ").replaceAll("ı", "i").normalize();
}

/**
 * Keeps each answer until the running script ends, since the page cannot change before that. A
 * survey asks the same of the same ancestors for every element.
 * @template K, V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
function remembered(compute) {
  const known = new Map();
  return (key) => {
    if (known.has(key)) return known.get(key);
    const answer = compute(key);
    if (!known.size) queueMicrotask(() => known.clear());
    known.set(key, answer);
    return answer;
  };
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  return slot ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
}

/** The element, then its ancestors. @param {Element | null} element */
function lineage(element) {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/** The children as they are rendered. @param {Node} node @returns {Node[]} */
function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return [...((node instanceof Element && node.shadowRoot) || node).childNodes];
}

/** @param {Node} node @returns {Text[]} */
function textNodesOf(node) {
  return node instanceof Text ? [node] : childrenOf(node).flatMap(textNodesOf);
}

/** A framework writes one text as several nodes, with comments between. These, if it is the first of them, or else none. @param {Text} start */
function runFrom(start) {
  let before = start.previousSibling;
  while (before instanceof Comment) before = before.previousSibling;
  const run = [];
  for (let at = /** @type {Node | null} */ (before instanceof Text ? null : start); at instanceof Text || at instanceof Comment; at = at.nextSibling) if (at instanceof Text) run.push(at);
  return run;
}

/** @param {Element | Document | ShadowRoot} root @param {Element[]} found */
function descendants(root, found = []) {
  if (root instanceof Element && root.shadowRoot) descendants(root.shadowRoot, found);
  for (const element of root.querySelectorAll("*")) {
    found.push(element);
    if (element.shadowRoot) descendants(element.shadowRoot, found);
  }
  return found;
}

/** @param {Element} element @param {string} name */
function attribute(element, name) {
  return squash(element.getAttribute(name));
}

/** @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (element.checkVisibility({ visibilityProperty: true })) {
    const box = element.getBoundingClientRect();
    if (box.width > 0 && box.height > 0) return true;
    // A box that collapsed around floating or positioned content still shows that content.
    const { overflow, position } = getComputedStyle(element);
    const escapes = (/** @type {Element} */ child) => overflow === "visible" || ["fixed", position === "static" && "absolute"].includes(getComputedStyle(child).position);
    return childrenOf(element).some((child) => child instanceof Element && escapes(child) && isVisible(child));
  }
  if (element instanceof HTMLOptionElement) return lineage(element).some((at) => at instanceof HTMLSelectElement && isVisible(at));
  if (getComputedStyle(element).display !== "contents") return false;
  return childrenOf(element).some((child) => (child instanceof Element ? isVisible(child) : hasBox(child)));
}

/** @param {Node} text */
function hasBox(text) {
  const range = document.createRange();
  range.selectNode(text);
  return range.getBoundingClientRect().width > 0;
}

/** @param {Element} element @returns {element is HTMLInputElement} */
function isInputButton(element) {
  return element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
}

/** @param {Element} element @param {string} text */
function inCaseOf(element, text) {
  const { textTransform } = getComputedStyle(element);
  if (textTransform === "capitalize") return text.replace(/(?<=^|\s)\p{Ll}/gu, (letter) => letter.toUpperCase());
  return textTransform === "uppercase" ? text.toUpperCase() : textTransform === "lowercase" ? text.toLowerCase() : text;
}

/**
 * Its rendered text.
 * @param {Element} element @param {Set<Element>} [omitted] @param {Set<Element>} [holders] the ancestors of those
 * @returns {string}
 */
function textOf(element, omitted, holders) {
  if (isInputButton(element)) return element.value;
  const isComposed = (/** @type {Element} */ at) => at.shadowRoot || at instanceof HTMLSlotElement;
  const isPlain = !isComposed(element) && ![...element.querySelectorAll("*")].some(isComposed);
  if (isPlain && !holders?.has(element)) {
    if (element instanceof HTMLElement) return element.innerText;
    // A drawing's title is not drawn.
    if (!holders) return element.textContent ?? "";
  }
  if (element instanceof HTMLSelectElement) return [...element.options].flatMap((option) => (omitted?.has(option) ? [] : option.label)).join("\n");
  const isFolded = element.matches("details:not([open])");
  const parts = childrenOf(element).map((child) => {
    if (child instanceof Text && !isFolded) return (isPlain ? inCaseOf(element, child.data) : child.data).replace(/\s+/g, " ");
    if (!(child instanceof Element)) return "";
    if (child.localName === "br") return "\n";
    if (omitted?.has(child) || !isVisible(child)) return "";
    const text = textOf(child, omitted, holders);
    return /^(inline|contents)/.test(getComputedStyle(child).display) ? text : `\n${text}\n`;
  });
  return parts.join("");
}

/** Its text as the markup has it, hidden or not, and in no style's case. @param {Node} node @returns {string} */
function markupText(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  if (isInputButton(node)) return node.value;
  return node.matches("head, script, style, noscript") ? "" : childrenOf(node).map(markupText).join("");
}

/** @param {Element} element */
function isDisabled(element) {
  const control = lineage(element).find((at) => at.matches("button, input, select, textarea, option, a, [role]")) ?? element;
  return control.matches(":disabled") || lineage(element).some((at) => attribute(at, "aria-disabled") === "true");
}

/** The control that a label stands for, or else the element itself. @param {Element} element */
function controlOf(element) {
  if (element.matches("input, select, textarea, button, a, [contenteditable], [role]")) return element;
  return element.closest("label")?.control ?? element;
}

/** A label with no words has no size, though its style draws the box. @param {Element} label */
function drawsABox(label) {
  return label.checkVisibility({ visibilityProperty: true }) && parseFloat(getComputedStyle(label, "::before").width) > 0;
}

/** The small, wordless wrapper that is drawn in place of a transparent checkbox. @param {Element} box */
function skinOf(box) {
  const [wrapper, { opacity, position }] = [box.parentElement, getComputedStyle(box)];
  if (!wrapper || opacity !== "0" || position !== "absolute" || !box.checkVisibility()) return undefined;
  const { width, height } = wrapper.getBoundingClientRect();
  const holdsOnlyIt = !squash(wrapper.textContent) && wrapper.querySelectorAll("input, button, a").length === 1;
  return holdsOnlyIt && width > 0 && width <= 80 && height <= 50 ? wrapper : undefined;
}

/** Whether it is a list's search field, which is put off the page while the box around it shows a choice. @param {Element} control */
function isParkedList(control) {
  return control.matches("input[role=combobox]") && control.getBoundingClientRect().right < 0;
}

/** What a page draws for a checkbox, a radio button or a list that it has restyled. @param {Element} control @returns {Element | undefined} */
function standInFor(control) {
  if (control.matches("input[type=checkbox], input[type=radio]")) return labelsOf(control).find((label) => isVisible(label) || drawsABox(label)) ?? skinOf(control);
  if (isParkedList(control)) return control.parentElement ?? undefined;
  if (!(control instanceof HTMLSelectElement)) return undefined;
  const showsChoice = (/** @type {Element} */ box) => fold(textOf(box)).includes(fold(control.selectedOptions[0]?.label ?? ""));
  const isBox = (/** @type {Element} */ box) => !box.matches("label, select, input, p") && isVisible(box) && showsChoice(box) && (control.value !== "" || /select|combobox|listbox|dropdown|chosen/i.test(box.outerHTML.slice(0, 500)));
  return [control.nextElementSibling, control.previousElementSibling].flatMap((box) => box ?? []).find(isBox);
}

/** A few words that tell a person which element this is. @param {Element} element */
function summarize(element) {
  const words = squash(nameOf(element) || textOf(element));
  const id = attribute(element, "id");
  const kind = roleOf(element).replace("generic", "") || element.localName + (id && `#${id}`);
  // Cut between words, so that an encoded secret is either whole, and redacted, or absent.
  return words ? `${kind} "${words.length > 80 ? words.slice(0, 80).replace(/\S*$/, "…") : words}"` : kind;
}
