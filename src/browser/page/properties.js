// What a `read` can take from an element besides its text and attributes.

/** By the names of `Property` in Rust. @type {Record<string, (element: Element) => string>} */
const PROPERTIES = {
  text: (element) => squash(markupText(element)),
  name: nameOf,
  value: (element) => String(/** @type {HTMLInputElement} */ (controlOf(element)).value ?? ""),
  checked: (element) => String(isChecked(element)),
  enabled: (element) => String(!isDisabled(controlOf(element))),
  editable: (element) => String(!isDisabled(controlOf(element)) && !controlOf(element).matches("[readonly], [aria-readonly=true]")),
  focused: (element) => String(element.matches(":focus")),
  roles: (element) => `«${rolesIn(element)}»`.replace(/\s+/g, " ").replace(/ ?([«»]) ?/g, "$1").replaceAll("«»", ""),
  url: () => location.href,
  title: () => document.title,
};

/** Such as `level=2` and `checked`. @param {Element} element */
function ariaStates(element) {
  const level = attribute(element, "aria-level") || /^h([1-6])$/.exec(element.localName)?.[1];
  const native = { checked: ":is(input):checked", disabled: ":disabled", expanded: "details[open]", pressed: ":not(*)", selected: "option:checked" };
  const set = Object.entries(native).filter(([name, css]) => element.matches(`${css}, [aria-${name}=true]`));
  const address = roleOf(element) === "link" ? [`url=${attribute(element, "href")}`] : [];
  const hint = attribute(element, "placeholder") ? [`placeholder=${attribute(element, "placeholder")}`] : [];
  return [...set.map(([name]) => name), ...(level ? [`level=${level}`] : []), ...address, ...hint];
}

/** Each role as in `‹link "Home" [url=/]›«Home»‹/link›`, for a pattern to be held against. @param {Node} node @returns {string} */
function rolesIn(node) {
  const plain = (/** @type {string} */ text) => text.replace(/[«»‹›]/g, "'");
  if (!(node instanceof Element)) return node instanceof Text ? plain(node.data) : "";
  if (node.matches("script, style, noscript, template") || (isUnrendered(node) && !node.matches("option"))) return "";
  const isField = node instanceof HTMLTextAreaElement || (node instanceof HTMLInputElement && takesText(node));
  const inner = isField ? plain(node.value) : plain(generated(node, "::before")) + childrenOf(node).map(rolesIn).join("") + plain(generated(node, "::after"));
  const role = roleOf(node);
  if (["", "generic"].includes(role) || (role === "form" && !nameOf(node))) return getComputedStyle(node).display === "inline" && !node.matches("br") ? inner : ` ${inner} `;
  return `»‹${role} "${plain(nameOf(node))}"${ariaStates(node).map((state) => ` [${plain(state)}]`).join("")}›«${inner}»‹/${role}›«`;
}
