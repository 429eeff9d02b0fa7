// For a model: the page as a short outline, with a reference to each element that a step could use.

const MOST_REFERENCES = 4000;
const LINE_CHARACTERS = 220;
const GROUP_ROLES = new Set("dialog alertdialog alert status form navigation banner contentinfo complementary region group table list row listitem article menu tablist tabpanel listbox".split(" "));

/** @param {string} text @param {number} length */
function quoted(text, length) {
  return JSON.stringify(shorten(text, length) + (squash(text).length > length ? "…" : ""));
}

/** What is in it or set on it. A password is never read. @param {Element} element */
function stateOf(element) {
  const states = isDisabled(element) ? ["disabled"] : [];
  for (const name of ["expanded", "checked", "selected", "pressed"]) {
    if (element.hasAttribute(`aria-${name}`)) states.push(`${name}=${attribute(element, `aria-${name}`).slice(0, 5)}`);
  }
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].slice(0, 25).map((option) => (option.selected ? "*" : "") + quoted(option.label, 40));
    states.push(`options=[${options.join(",")}${element.length > options.length ? ",…" : ""}]`);
  } else if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) {
    states.push(`checked=${element.checked}`);
  } else if ((element instanceof HTMLInputElement && !isInputButton(element)) || element instanceof HTMLTextAreaElement) {
    if (!["text", "textarea", "search"].includes(element.type)) states.push(`type=${element.type}`);
    if (element.value) states.push(element.type === "password" ? "filled" : `value=${quoted(element.value, 120)}`);
    if (element.required) states.push("required");
  }
  const address = shortAddress(attribute(element, "href"));
  return [...states, ...(address && address.length <= 120 ? [`href=${address}`] : [])];
}

/** @param {Element} element */
function controlLine(element) {
  const role = roleOf(element).replace("generic", "") || (isPressable(element) ? "clickable" : "textbox");
  const words = nameOf(element) || (element.matches("input, select, textarea") ? "" : squash(textOf(element)));
  // One with no words is told by what its authors call it.
  const hint = /\p{L}/u.test(words) ? "" : attribute(element, "title") || testidOf(element) || attribute(element, "name") || iconOf(element) || attribute(element, "id") || lastingClasses(element).join(" ");
  return [role, ...(words ? [quoted(words, 100)] : []), ...(hint ? [`hint=${quoted(hint, 40)}`] : []), ...stateOf(element)].join(" ");
}

/** The role of a holder that is worth a line of its own. @param {Element} element */
function groupOf(element) {
  if (GROUP_ROLES.has(roleOf(element))) return roleOf(element);
  const isLike = (/** @type {Element | null} */ other) => other !== null && patternOf(other) === patternOf(element);
  return element.className && element.children.length > 1 && (isLike(element.nextElementSibling) || isLike(element.previousElementSibling) || /card|tile|item|result/i.test(attribute(element, "class"))) ? "item" : "";
}

/** @param {string} prefix of each reference @returns {string[]} */
function snapshot(prefix) {
  let references = 0;
  const refer = (/** @type {Element} */ element) => `[${prefix}${(references++, enlist(element))}]`;
  const dialogs = descendants(document).filter((at) => at.matches("dialog, [role=dialog], [role=alertdialog]") && isVisible(at));

  /** @param {Element} element @returns {string[]} */
  function outline(element) {
    if (references > MOST_REFERENCES || element.matches("script, style, noscript, template, option, br") || getComputedStyle(element).display === "none") return [];
    const shows = isVisible(element);
    const children = childrenOf(element);
    const holdsControl = () => descendants(element).some((at) => at.matches("a[href], button, input, select, textarea, [role=button]"));
    const control = shows && isControl(element);
    if (control && (element.matches("select, textarea") || (piecesOf(element).length <= 3 && !holdsControl()))) return [`${refer(element)} ${controlLine(element)}`];
    if (element.matches("svg")) return [];
    if (element.matches("img")) return shows && attribute(element, "alt") ? [`${refer(element)} img ${quoted(attribute(element, "alt"), 60)}`] : [];
    // Its control says the same, unless that is hidden and the label is what gets pressed.
    if (element instanceof HTMLLabelElement && element.control && isVisible(element.control)) return element.contains(element.control) ? outline(element.control) : [];
    const ownText = shows ? squash(children.map((child) => (child instanceof Text ? child.data : " ")).join("")) : "";
    const role = roleOf(element);
    const kind = role === "heading" || ["alert", "status"].includes(role) ? `${role} ` : "";
    const isRunningText = element.matches("pre") || (ownText !== "" && piecesOf(element).length > 3 && !element.querySelector("div, p, ul, ol, table"));
    if (shows && !control && (isRunningText || role === "heading") && !holdsControl()) return [`${refer(element)} ${kind}${quoted(textOf(element), 400)}`];

    const inner = children.flatMap((child) => (child instanceof Element && !dialogs.includes(child) ? outline(child) : []));
    if (ownText && !control) return [[`${refer(element)} ${kind}${quoted(ownText, 400)}`, ...inner]].flatMap(folded);
    const group = control ? controlLine(element) : groupOf(element);
    if (!group || !shows || (!control && (inner.length === 0 || (inner.length === 1 && ["listitem", "item", "group", "list"].includes(group))))) return inner;
    const name = control || NAMED_BY_CONTENT.has(role) ? "" : nameOf(element);
    return folded([`${refer(element)} ${group}${name && ` ${quoted(name, 60)}`}`, ...inner]);
  }

  return [...dialogs, ...(document.body ? [document.body] : [])].flatMap(outline);
}

/** A holder and its content, on one line if that is short. @param {string[]} lines */
function folded([head, ...inner]) {
  const isShort = inner.join("").length <= LINE_CHARACTERS && !inner.some((line) => line.startsWith(" "));
  return isShort && inner.length ? [`${head} { ${inner.join(" ")} }`] : [head, ...inner.map((line) => ` ${line}`)];
}

/** @param {number} index */
function referredTo(index) {
  if (!surveyed[index]?.isConnected) throw new NotReady("missing");
  return candidate(surveyed[index]);
}
