// Roles and accessible names, computed as Chromium computes them.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article", aside: "complementary", blockquote: "blockquote", button: "button",
  caption: "caption", code: "code", dd: "definition", del: "deletion", details: "group", dfn: "term",
  dialog: "dialog", dt: "term", em: "emphasis", fieldset: "group", figure: "figure", form: "form",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  hr: "separator", ins: "insertion", li: "listitem", main: "main", mark: "mark", math: "math",
  menu: "list", meter: "meter", nav: "navigation", ol: "list", optgroup: "group", option: "option",
  output: "status", p: "paragraph", progress: "progressbar", search: "search", strong: "strong",
  sub: "subscript", summary: "button", sup: "superscript", svg: "img", table: "table",
  tbody: "rowgroup", textarea: "textbox", tfoot: "rowgroup", thead: "rowgroup", time: "time",
  tr: "row", ul: "list",
};

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button",
  number: "spinbutton", radio: "radio", range: "slider", reset: "button", search: "searchbox",
  submit: "button",
};

/** With those of the two tables and of the next set, these are all the roles. */
const OTHER_ROLES =
  "alert alertdialog application banner combobox comment contentinfo directory document feed generic grid image listbox log marquee menu menubar none note presentation radiogroup region scrollbar suggestion tablist tabpanel timer toolbar tree treegrid";

const NAMED_BY_CONTENT = new Set(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab term tooltip treeitem".split(" "),
);

const ROLES = new Set([...Object.values(TAG_ROLES), ...Object.values(INPUT_ROLES), ...NAMED_BY_CONTENT, ...OTHER_ROLES.split(" ")]);

/** The first role in its attribute that exists. @param {Element} element */
function statedRole(element) {
  if (!element.hasAttribute("role")) return undefined;
  return attribute(element, "role").toLowerCase().split(" ").find((role) => ROLES.has(role) || /^(doc|graphics)-/.test(role));
}

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const stated = statedRole(element);
  const isPresentational = stated === "none" || stated === "presentation";
  if (stated && !isPresentational) return stated === "image" ? "img" : stated;
  if (isPresentational && !element.matches("a[href], button, input, select, textarea, [tabindex]")) return "";
  if (element instanceof HTMLInputElement) {
    return element.list && element.type !== "range" ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !element.hasAttribute("title") ? "" : "img";
    case "section":
      return element.matches("[aria-label], [aria-labelledby], [title]") ? "region" : "generic";
    case "header":
    case "footer":
      if (element.parentElement?.closest("article, aside, main, nav, section")) return "generic";
      return element.localName === "header" ? "banner" : "contentinfo";
    case "td":
      return element.closest("table")?.matches("[role=grid], [role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = attribute(element, "scope") || (element.parentElement?.querySelector("td:not(:empty)") ? "row" : "col");
      return scope.startsWith("row") ? "rowheader" : "columnheader";
    }
    default:
      return TAG_ROLES[element.localName] ?? "generic";
  }
}

/** The elements that an attribute such as `aria-labelledby` names. @param {Element} element @param {string} name */
function referenced(element, name) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return attribute(element, name).split(" ").flatMap((id) => (id && root.getElementById(id)) || []);
}

/** A control's own `labels` takes a pass over the page for each control. @type {(root: ParentNode) => Map<Element | null, Element[]>} */
const labelsByControl = remembered((root) => groupBy([...root.querySelectorAll("label")], (label) => label.control));

/** @param {Element} element @returns {Element[]} */
function labelsOf(element) {
  return "labels" in element ? (labelsByControl(/** @type {ParentNode} */ (element.getRootNode())).get(element) ?? []) : [];
}

/** @param {Element} element */
function nameOf(element) {
  return squash(alternative(element, { root: element, seen: new Set(), isReferenced: false, withHidden: false }));
}

/** @param {Element} element */
function descriptionOf(element) {
  const parts = referenced(element, "aria-describedby").map((at) => alternative(at, { root: element, seen: new Set(), isReferenced: true, withHidden: isUnrendered(at) }));
  return squash(parts.join(" ")) || attribute(element, "aria-description") || attribute(element, "title");
}

/** What `label` matches: each of its labels, and its ARIA label. @param {Element} element */
function labelTextsOf(element) {
  const labels = labelsOf(element);
  if (!labels.length && !element.hasAttribute("aria-label") && !element.hasAttribute("aria-labelledby")) return [];
  const walk = () => ({ root: element, seen: new Set([element]), isReferenced: false, withHidden: true });
  return [nameOf(element), ...labels.map((label) => contentOf(label, walk()))];
}

/** Its labels without the mark that a style adds to a required field's. @param {Element} element */
function writtenLabelsOf(element) {
  const isMarked = (/** @type {Element} */ label) => [label, ...label.children].some((at) => /^[^\p{L}\p{N}]+$|\(.*\)/u.test(generated(at, "::before") + generated(at, "::after")));
  const written = (/** @type {Element} */ label) => textNodesOf(label).flatMap((text) => (element.contains(text) ? [] : text.data)).join("");
  return [...labelsOf(element), ...(element.hasAttribute("aria-labelledby") ? referenced(element, "aria-labelledby") : [])].filter(isMarked).map(written);
}

/** @typedef {{ root: Element, seen: Set<Element>, isReferenced: boolean, withHidden: boolean }} NameWalk */

/** @param {Element} element */
function isUnrendered(element) {
  const style = getComputedStyle(element);
  return style.display === "none" || style.visibility !== "visible" || attribute(element, "aria-hidden") === "true";
}

/** @param {Element} element @param {NameWalk} walk @returns {string} */
function alternative(element, walk) {
  const isRoot = element === walk.root;
  if (walk.seen.has(element) || element.matches("script, style, template, noscript")) return "";
  if (!isRoot && !walk.withHidden && isUnrendered(element)) return "";
  if (!walk.isReferenced) {
    const named = referenced(element, "aria-labelledby").map((label) =>
      alternative(label, { ...walk, seen: new Set(), isReferenced: true, withHidden: isUnrendered(label) }),
    );
    if (squash(named.join(""))) return named.join(" ");
  }
  walk.seen.add(element);
  const value = isRoot ? null : embeddedValue(element);
  const own = value || attribute(element, "aria-label") || nativeAlternative(element, walk);
  if (squash(own)) return isRoot ? own : ` ${own} `;
  const takesContent = !isRoot || walk.isReferenced || NAMED_BY_CONTENT.has(roleOf(element));
  const content = takesContent && !element.matches("select, textarea") ? contentOf(element, walk) : "";
  const takesTitle = isRoot || walk.isReferenced || roleOf(element) !== "generic";
  if (squash(content) || !takesTitle) return content;
  return attribute(element, "title") || attribute(element, "placeholder") || attribute(element, "aria-placeholder") || content;
}

/** What a control inside another element's name adds to it. @param {Element} element */
function embeddedValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(" ");
  if (!["textbox", "searchbox", "combobox", "slider", "spinbutton"].includes(roleOf(element))) return null;
  const typed = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : null;
  if (element.matches("[type=password]")) return "•".repeat(typed?.length ?? 0);
  return attribute(element, "aria-valuetext") || attribute(element, "aria-valuenow") || typed;
}

/** @param {Element} element @param {NameWalk} walk @returns {string} */
function nativeAlternative(element, walk) {
  const of = (/** @type {Element | null} */ label) => (label ? alternative(label, walk) : "");
  const labelled = labelsOf(element).map(of).join(" ");
  if (squash(labelled)) return labelled;
  if (isInputButton(element)) return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[element.type] ?? "";
  if (element.matches("input[type=image]")) {
    return attribute(element, "alt") || attribute(element, "value") || attribute(element, "title") || "Submit";
  }
  if (element.matches("input[type=file]")) return "Choose File";
  if (element.matches("img, area")) return attribute(element, "alt");
  if (element.matches("option, optgroup")) return attribute(element, "label");
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent ?? "";
  if (element.matches("fieldset")) return of(element.querySelector(":scope > legend"));
  return element.matches("table") ? of(element.querySelector(":scope > caption")) : "";
}

/** @param {Element} element @param {NameWalk} walk @returns {string} */
function contentOf(element, walk) {
  const parts = childrenOf(element).map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    if (roleOf(child) === "group" && roleOf(element) === "treeitem") return "";
    const flows = ["inline", "contents", "none"].includes(getComputedStyle(child).display) && child.localName !== "br";
    return flows ? alternative(child, walk) : ` ${alternative(child, walk)} `;
  });
  return generated(element, "::before") + parts.join("") + generated(element, "::after");
}

/** @param {Element} element @param {string} pseudo */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.display === "none") return "";
  const tokens = style.content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [""];
  // What follows a slash is the alternative to what is drawn.
  const strings = tokens.slice(tokens.indexOf("/") + 1).filter((token) => token.startsWith('"'));
  const text = strings.map((token) => token.slice(1, -1).replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1")).join("");
  return style.display === "inline" && !tokens.includes("/") ? text : ` ${text} `;
}
