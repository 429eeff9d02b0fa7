// Describes elements for fingerprints and for healing: what each is, and where it sits.

/** @typedef {"press" | "field" | "select" | "toggle" | "text"} Kind */

const PRESSABLE_ROLES = new Set("button link menuitem menuitemcheckbox menuitemradio tab option treeitem checkbox radio switch".split(" "));
const OPENERS =
  "[aria-haspopup]:not([aria-haspopup=false], [aria-expanded=true]), [aria-expanded=false], details:not([open]) > summary, [role=tab]:not([aria-selected=true]), [popovertarget], [data-toggle], [data-bs-toggle]";
const ACTIONS = "button:not([aria-expanded]), input";
/** An element with more is mostly a part of the page, and no value. */
const LONGEST_TEXT = 600;
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend, caption, summary";

/** Cut between words, so that a secret is either whole or absent. @param {string} text @param {number} length */
function shorten(text, length) {
  const whole = squash(text);
  return whole.length > length ? whole.slice(0, length).replace(/\S*$/, "").trim() : whole;
}

/** @type {(element: Element) => boolean} */
const isPressable = remembered((element) => {
  if (PRESSABLE_ROLES.has(roleOf(element)) || element.matches("[onclick], [aria-haspopup]")) return true;
  const parent = parentOf(element);
  const points = (/** @type {Element} */ at) => getComputedStyle(at).cursor === "pointer";
  return !element.matches("label, input, select, textarea") && points(element) && !(parent && points(parent));
});

/** @param {Element} element @param {Kind} kind */
function isOfKind(element, kind) {
  switch (kind) {
    case "press":
      return isPressable(element) && !(element instanceof HTMLOptionElement);
    case "field":
      return takesText(element) && !element.matches("[type=hidden]") && !element.parentElement?.isContentEditable;
    case "select":
      return element instanceof HTMLSelectElement || isCustomList(element);
    case "toggle":
      return ["checkbox", "radio", "switch"].includes(roleOf(element)) || element.matches("[aria-pressed], [aria-checked]");
    default:
      if (element.matches("html, body, head, head *, script, style, noscript, template, option, svg :not(text)")) return false;
      return element.matches("input, textarea, img") || (textLengthOf(element) > 0 && textLengthOf(element) <= LONGEST_TEXT);
  }
}

/** The texts in it, one for each run of text that shows. @type {(node: Node) => string[]} */
const piecesOf = remembered((node) => {
  if (node instanceof Text) return [shorten(runFrom(node).map(({ data }) => data).join(""), 120)].filter(Boolean);
  const style = node instanceof Element && getComputedStyle(node);
  if (style && (style.display === "none" || style.visibility === "hidden" || node.matches("script, style, select"))) return [];
  return childrenOf(node).flatMap(piecesOf);
});

/** Ids and classes that a build tool or a counter made do not outlive the next release. @param {string} name */
function isLasting(name) {
  return /^[a-z][\w-]*$/i.test(name) && !GENERATED_ID.test(name);
}

/** @param {Element} element */
function lastingClasses(element) {
  const isState = (/** @type {string} */ name) => /^(is-|has-)|^(active|selected|open|odd|even|first|last|hover|focus|show|row\d)$/.test(name);
  return [...element.classList].filter((name) => isLasting(name) && !isState(name));
}

/** The closest first. @param {Element} element @param {number} most */
function earlierSiblings(element, most) {
  const siblings = [];
  for (let at = element.previousElementSibling; at && siblings.length < most; at = at.previousElementSibling) siblings.push(at);
  return siblings;
}

/** The heading that an earlier sibling gives to what follows it. @param {Element} sibling @param {Element} next */
function headingIn(sibling, next) {
  if (sibling.matches("tr:not([role]), li:not([role])") && !sibling.querySelector(HEADINGS)) return "";
  if (!isVisible(sibling) || sibling.matches("nav, aside, dialog, [role=dialog], [role=banner], body > header")) return "";
  if (sibling.matches(HEADINGS)) return textOf(sibling);
  const pieces = piecesOf(sibling);
  const inner = sibling.querySelector(HEADINGS);
  // One with content of its own is another section, and its heading is that section's.
  if (inner) return pieces.length <= piecesOf(inner).length + 1 && !sibling.matches("section, article, li") && patternOf(sibling) !== patternOf(next) ? textOf(inner) : "";
  if (sibling.matches(ACTIONS) || sibling.querySelector(ACTIONS)) return "";
  const isTitle = /title|heading/i.test(attribute(sibling, "class")) || Number(getComputedStyle(sibling.firstElementChild ?? sibling).fontWeight) >= 600;
  const leadsAList = next.matches("ul, ol, table, [role=list]") && sibling === next.previousElementSibling && /^[^.!]*$/.test(pieces[0] ?? ".");
  return pieces.length === 1 && pieces[0].length <= 40 && !sibling.matches("dt, th, td, tr, li, thead, label") && (leadsAList || (isTitle && next.children.length > 1)) ? pieces[0] : "";
}

/** For each child, the first of the like ones that run up to it. @type {(parent: ParentNode) => Map<Element, Element>} */
const runsIn = remembered((parent) => {
  const firsts = new Map();
  for (const child of parent.children) {
    const before = child.previousElementSibling;
    firsts.set(child, before && patternOf(before) === patternOf(child) ? firsts.get(before) : child);
  }
  return firsts;
});

/** @type {(element: Element) => string} */
const headingBefore = remembered((element) => {
  // The items of a long list share what stands before the first.
  const first = element.parentNode && element.parentNode.childElementCount > 60 ? runsIn(element.parentNode).get(element) : element;
  if (first && first !== element) return headingBefore(first);
  for (const sibling of earlierSiblings(element, 60)) {
    const heading = squash(headingIn(sibling, element));
    if (heading) return heading;
  }
  return "";
});

/** A panel with no name has that of the open tab just before it. @type {(element: Element) => string} */
const sectionNameOf = remembered((element) => {
  if (!element.matches("section, ul, ol, table, select, fieldset, dialog, [role=region], [role=list], [role=tabpanel], [role=dialog], [role=group]")) return "";
  const tabs = element.matches("[role=tabpanel]") ? earlierSiblings(element, 20).find((at) => !at.matches("[role=tabpanel]")) : undefined;
  const open = tabs?.querySelector("[role=tab][aria-selected=true]");
  return nameOf(element) || (open ? nameOf(open) : "");
});

/** The heading of the section that it is in. A card's own title is not that. @type {(start: Element) => string} */
const headingOf = remembered((start) => {
  for (const at of lineage(start)) {
    if (at !== start && sectionNameOf(at)) return sectionNameOf(at);
    if (headingBefore(at)) return headingBefore(at);
  }
  return "";
});

/** A heading that it holds, which makes it a section or a card. @param {Element} element */
function innerHeadingOf(element) {
  for (let at = element.lastElementChild; at; at = at.lastElementChild) if (headingBefore(at)) return headingBefore(at);
  const first = element.querySelector(HEADINGS);
  return first && piecesOf(first).length < piecesOf(element).length ? textOf(first) : "";
}

/** The label, term or column header that says what its value is. @param {Element} element */
function captionOf(element) {
  if (element.matches("input, select, textarea") && nameOf(element)) return nameOf(element);
  const pieces = piecesOf(element);
  // A toggle's words may stand on either side of it.
  const line = !pieces.length && element.matches("[role=switch], [role=checkbox], [type=checkbox]") ? lineage(element).slice(1, 4).find((at) => piecesOf(at).length) : undefined;
  if (line && piecesOf(line).length === 1 && !element.closest(CELLS) && line.querySelectorAll("input, [role=switch], [role=checkbox]").length === 1) return piecesOf(line)[0];
  const lead = /^([^\d:]{2,30}):(?!\/\/)\s*\S|^(\p{L}[\p{L} ]{1,24}?)\s+\p{Sc}\s?\d/u.exec(squash(textOf(element)));
  // As in `acme/web:2.8`.
  const isPath = pieces.length === 1 && /^\S+\/\S+:\S+$/.test(pieces[0]);
  if (lead && !isPath && pieces.length <= 2 && !element.matches("li, tr")) return lead[1] ?? lead[2];
  for (const at of lineage(element).slice(0, 4)) {
    if (piecesOf(at).length > pieces.length) break;
    const stated = attribute(at, "data-label") || (isPressable(at) ? "" : attribute(at, "aria-label"));
    if (stated && !at.matches("ul, ol, section, table")) return stated;
    if (at.matches("dd")) return textOf(earlierSiblings(at, 20).find((sibling) => sibling.matches("dt")) ?? at);
    if (at.matches(CELLS)) return columnOf(at) || (earlierSiblings(at, 20).map((at) => textOf(at)).find(squash) ?? "");
    const column = drawnColumnOf(at);
    if (column) return column;
    /** @type {Node | null} */
    let label = at.previousSibling;
    while (label && !piecesOf(label).length) label = label.previousSibling;
    if (!label || at.matches("li, tr") || (label instanceof Element && label.matches(HEADINGS))) continue;
    if (label instanceof Element && roleOf(label) === "button") return "";
    const text = piecesOf(label).join(" ");
    const isPair = at.parentNode !== null && piecesOf(at.parentNode).length === pieces.length + 1 && !at.parentElement?.matches("ul, ol");
    return text.length <= 40 && (text.endsWith(":") || (label instanceof Element && label.matches("label, dt")) || (isPair && !/\d/.test(text))) ? text : "";
  }
  return "";
}

/** The prose that introduces it, or the list that it is in. @type {(start: Element) => string} */
const leadInOf = remembered((start) => {
  for (const at of lineage(start).slice(0, 3)) {
    const before = earlierSiblings(at === start && at.parentNode ? (runsIn(at.parentNode).get(at) ?? at) : at, 20).filter((other) => at !== start || patternOf(other) !== patternOf(at)).slice(0, 3);
    const end = before.findIndex((other) => other.matches(`${HEADINGS}, section, ul, ol, table, nav, header, form`) || other.querySelector("ul, ol, table"));
    const prose = before.slice(0, end < 0 ? undefined : end).filter((other) => textLengthOf(other) <= 200).flatMap(piecesOf);
    if (prose.length || end >= 0) return prose.join(" ");
  }
  return "";
});

/** For each child, its step in a path, as in `/div[2]`. @type {(parent: ParentNode) => Map<Element, string>} */
const stepsIn = remembered((parent) => {
  const byTag = groupBy([...parent.children], (child) => child.localName);
  return new Map([...byTag].flatMap(([tag, same]) => same.map((child, place) => [child, `/${tag}[${place + 1}]`])));
});

/** @type {(element: Element) => number} */
const textLengthOf = remembered((element) => squash(element.textContent).length);

/** @param {Element} element @param {boolean} fromId */
function pathOf(element, fromId) {
  let path = "";
  for (const at of lineage(element)) {
    if (fromId && attribute(at, "id")) return `//*[@id='${attribute(at, "id")}']${path}`;
    path = (at.parentNode && stepsIn(at.parentNode).get(at)) + path;
  }
  return path;
}

/** @param {Element} element */
function testidOf(element) {
  return TESTID_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean) ?? "";
}

/** Its own host is left out, and so is any value in its query, which may be a token. @param {string} address */
function shortAddress(address) {
  if (!address || !URL.canParse(address, document.baseURI) || address === "#" || /^(javascript|data|blob):/.test(address)) return "";
  const url = new URL(address, document.baseURI);
  return (url.origin === self.origin ? "" : url.host) + url.pathname + url.search.replace(/=[\w%.~-]{20,}/g, "=") + url.hash;
}

/** @param {Element} element */
function iconOf(element) {
  const parts = [element, ...element.querySelectorAll("img, svg, use, i, span:empty")].slice(0, 6);
  const names = parts.flatMap((part) => [
    ...[...part.classList].filter((name) => part !== element || /icon|^fa-/.test(name)),
    attribute(part, "data-icon"),
    (attribute(part, "src") || (part.localName === "use" ? attribute(part, "href") : "")).replace(/^data:.*|.*[/#]|\.\w+$/g, ""),
  ]);
  return shorten(names.join(" "), 120);
}

/** A digest of the shapes in its icon. The icons of a library often share all their classes. @param {Element} element */
function drawingOf(element) {
  const parts = descendants(element);
  const shapes = parts.filter((at) => at.matches("svg :is(path, polygon, polyline, line, circle, rect)")).slice(0, 12);
  const strokes = shapes.flatMap((shape) => ["d", "points", "x1", "y1", "cx", "cy", "x", "y"].map((name) => attribute(shape, name)));
  // A sprite's symbol and a custom element name what they draw, which may not have loaded.
  const names = [element, ...parts].map((at) => (at.localName.includes("-") ? attribute(at, "icon") || attribute(at, "name") : attribute(at, "xlink:href").replace(/.*#/, ""))).filter(Boolean);
  const outline = (names.length ? names : strokes).join().slice(0, 4000);
  return outline && [...outline].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 0).toString(36);
}

/** Each heading that shows, with the texts of those above it in rank and its own. @type {(page: Document) => [Element, string[]][]} */
const outlineOf = remembered((page) => {
  /** @type {Element[]} */
  let open = [];
  return [...page.querySelectorAll("h1, h2, h3, h4, h5, h6, [role=heading]")].filter(isVisible).map((heading) => {
    open = [...open.filter((outer) => headingLevel(outer) < headingLevel(heading)), heading];
    return [heading, open.map(titleOf)];
  });
});

/** @type {(heading: Element) => string} */
const titleOf = remembered((heading) => shorten(textOf(heading), 80));

/** @param {Element} element */
function headingsAbove(element) {
  const [outline, inPage] = [outlineOf(document), lineage(element).find((at) => at.getRootNode() === document) ?? element];
  let [low, high] = [0, outline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (outline[middle][0].compareDocumentPosition(inPage) & Node.DOCUMENT_POSITION_FOLLOWING) low = middle + 1;
    else high = middle;
  }
  return outline[low - 1]?.[1] ?? [];
}

/** @param {Element} element */
function isNavigation(element) {
  if (["navigation", "banner", "tablist", "menubar"].includes(roleOf(element))) return true;
  if (!/(^|[-_ ])(nav|navbar|tabs|sidebar)($|[-_ ])/i.test(`${attribute(element, "id")} ${attribute(element, "class")}`)) return false;
  // What holds the content too is often named after its tabs or its sidebar.
  const { width, height } = element.getBoundingClientRect();
  const isWrapper = element.querySelector("main, h1, table, [role=tabpanel]") || (width > innerWidth * 0.6 && height > innerHeight / 2);
  return !isWrapper && !element.matches("html, body, [role=tabpanel]");
}

/** @param {Element} element */
function dialogOf(element) {
  return lineage(element).find((at) => at.matches(DIALOGS));
}

/** @param {Element} element */
function isOneOfSeveral(element) {
  const isShort = (/** @type {Element} */ at) => textLengthOf(at) <= 40 && piecesOf(at).length === 1;
  const item = lineage(element).slice(0, 3).findLast(isShort);
  if (!item || item.matches(`${CELLS}, dt, dd`)) return false;
  const isInLine = (/** @type {Element} */ at) => at.matches("li") || Math.abs(at.getBoundingClientRect().top - item.getBoundingClientRect().top) < 2;
  return [item.previousElementSibling, item.nextElementSibling].some((at) => at?.localName === item.localName && isShort(at) && isInLine(at));
}

/** A restyled box is hidden, and its label shows in its place. @param {Element} element */
function isShown(element) {
  const labels = element instanceof HTMLInputElement && element.name && ["radio", "checkbox"].includes(element.type) ? [...(element.labels ?? [])] : [];
  return isVisible(element) || labels.some(isVisible);
}

/** The fields of `Element` in Rust. @param {Element} element */
function describe(element) {
  const box = element.getBoundingClientRect();
  const role = roleOf(element);
  const record = recordOf(element);
  const text = element.matches("input, textarea, select") && !isInputButton(element) ? "" : textOf(element);
  const around = lineage(element).slice(1, 5).find((at) => textLengthOf(at) > textLengthOf(element));
  const form = /** @type {HTMLInputElement} */ (element).form ?? element.closest("form");
  const stated = (/** @type {string} */ name) => attribute(element, `form${name}`) || (form ? attribute(form, name) : "");
  const image = element.querySelector("img");
  const heading = shorten(headingOf(record ?? element), 80);
  return {
    tag: element.localName,
    role,
    // A control that is labelled by itself and by its group says its label twice.
    name: shorten(nameOf(element), 200).replace(/^(.+) \1$/, "$1"),
    content: element.matches("textarea, input:not([type=password])") && takesText(element) ? shorten(/** @type {HTMLInputElement} */ (element).value, 300) : "",
    text: shorten(text, 300),
    id: attribute(element, "id"),
    class: shorten(attribute(element, "class"), 200),
    testid: testidOf(element),
    field_name: attribute(element, "name"),
    input_type: element instanceof HTMLInputElement ? element.type : "",
    choice: element.matches("input:is([type=radio], [type=checkbox])") ? shorten(attribute(element, "value"), 80) : "",
    autocomplete: attribute(element, "autocomplete"),
    placeholder: attribute(element, "placeholder"),
    href: shortAddress(attribute(element, "href")),
    alt: attribute(element, "alt") || attribute(element, "title") || (image ? attribute(image, "alt") : ""),
    icon: iconOf(element),
    drawing: isPressable(element) ? drawingOf(element) : "",
    neighbor_text: around && textLengthOf(around) < 2000 ? shorten(piecesOf(around).filter((piece) => !text.includes(piece)).join(" "), 200) : "",
    xpath: pathOf(element, false),
    id_xpath: pathOf(element, true),
    x: box.x + scrollX,
    y: box.y + scrollY,
    width: box.width,
    height: box.height,
    is_button: role === "button",
    clickable: isPressable(element),
    opens: element.matches(OPENERS),
    has_popup: element.matches("[aria-haspopup]:not([aria-haspopup=false]), [popovertarget], [data-toggle=dropdown], [data-bs-toggle=dropdown]"),
    hidden: !isShown(element),
    disabled: isDisabled(element),
    is_output: element.matches(":is(input, textarea):read-only") && !edited.has(element),
    caption: shorten(captionOf(element), 80),
    heading,
    inner_heading: shorten(innerHeadingOf(element), 80),
    lead_in: shorten(leadInOf(record ?? element), 200),
    struck: lineage(element).slice(0, 3).some((at) => getComputedStyle(at).textDecorationLine.includes("line-through")),
    is_placeholder: lineage(element).some((at) => at.matches("[inert], [aria-busy=true]")),
    is_one_of_several: isOneOfSeveral(element),
    submits: form !== null && /** @type {HTMLInputElement} */ (element).type === "submit",
    outer_headings: [...new Set([...headingsAbove(record ?? element), shorten(headingOf(element), 80)])].filter((outer) => outer && outer !== heading),
    is_in_navigation: lineage(element).some(isNavigation),
    is_in_dialog: dialogOf(element) !== undefined,
    ancestry: shorten(lineage(element).slice(1, 5).map((at) => `${attribute(at, "id")} ${attribute(at, "class")} ${testidOf(at)}`).join(" "), 200),
    form: form ? `${(stated("method") || "get").toUpperCase()} ${shortAddress(stated("action") || location.pathname)}` : "",
    record: record ? piecesOf(record) : [],
  };
}
