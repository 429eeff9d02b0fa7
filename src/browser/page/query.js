// Finds the elements that a target names.

/**
 * @typedef {string | { matches: string }} TextMatch
 * @typedef {object} Target
 * @property {string} [role]
 * @property {TextMatch} [name]
 * @property {TextMatch} [label]
 * @property {TextMatch} [text]
 * @property {TextMatch} [placeholder]
 * @property {string} [testid]
 * @property {string} [css]
 * @property {string} [xpath]
 * @property {Target[]} [any]
 * @property {string} [has_text]
 * @property {string} [under]
 * @property {string} [column]
 * @property {Filter[]} [filter]
 * @property {number} [nth]
 * @property {boolean} [count_hidden]
 * @property {Target} [within]
 * @property {Target} [frame]
 * @typedef {{ has?: Target, has_no?: Target, is?: Target[], contains?: string, matches?: string, not_matches?: string, description?: string }} Filter
 * @typedef {Element | Document} Root
 */

/** Why a step cannot go on yet. `kind` and `detail` are those of `Trouble` in Rust. */
class NotReady {
  /** @param {string} kind @param {unknown} [detail] */
  constructor(kind, detail) {
    this.kind = kind;
    this.detail = detail;
  }
}

const TESTID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-qa", "data-cy"];

/** @param {TextMatch} wanted @returns {(text: string) => boolean} */
function matcher(wanted) {
  if (typeof wanted === "string") {
    const folded = fold(wanted);
    const lower = (/** @type {string} */ text) => squash(text).normalize().toLowerCase();
    // Only capitals make `Maße` and `Masse` one word.
    return (text) => fold(text) === folded && (lower(text) === lower(wanted) || [text, wanted].some((it) => !/\p{Ll}/u.test(it)));
  }
  const [, flags = "", source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(wanted.matches) ?? [];
  const pattern = new RegExp(source.normalize(), flags + (/\\p\{/i.test(source) ? "u" : ""));
  return (text) => pattern.test(squash(text).normalize());
}

/** Whether an element's rendered or written text passes a test. @param {Element} element @param {(text: string) => boolean} test */
function reads(element, test) {
  return test(renderedText(element)) || (!element.children.length && test(element.textContent ?? ""));
}

/** @type {(root: Root) => Element[]} */
const everythingIn = remembered((root) => descendants(root));

/** Every match of the target's kind, seen or not. @param {Target} target @param {Root} root @returns {Element[]} */
function select(target, root) {
  if (target.any !== undefined) {
    const first = (/** @type {boolean} */ withHidden) => target.any?.map((one) => matchesOf(one, root, withHidden)).find((found) => found.length);
    return first(false) ?? first(true) ?? [];
  }
  if (target.xpath !== undefined) {
    const path = root === document ? target.xpath : target.xpath.replace(/^(\(*)\//, "$1./");
    const result = document.evaluate(path, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
    return nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? [])));
  }
  const all = everythingIn(root);
  const { css, testid, role, name, label, placeholder, text } = target;
  if (css !== undefined) {
    const shadows = [root, ...all].flatMap((at) => (at instanceof Element && at.shadowRoot) || []);
    const matched = new Set([root, ...shadows].flatMap((at) => [...at.querySelectorAll(css)]));
    return all.filter((element) => matched.has(element));
  }
  if (testid !== undefined) return all.filter((element) => TESTID_ATTRIBUTES.some((key) => element.getAttribute(key) === testid));
  const test = matcher(name ?? label ?? placeholder ?? text ?? "");
  if (role === "any") {
    const named = all.filter((element) => test(nameOf(element)));
    return named.some(isVisible) ? named : [...named, ...select({ text: name }, root)];
  }
  if (role !== undefined) {
    const wanted = role === "image" ? "img" : role;
    return all.filter((element) => roleOf(element) === wanted && (name === undefined || test(nameOf(element)) || writtenLabelsOf(element).some(test)));
  }
  if (label !== undefined) return all.filter((element) => labelTextsOf(element).some(test) || writtenLabelsOf(element).some(test));
  if (placeholder !== undefined) return all.filter((element) => element.hasAttribute("placeholder") && test(attribute(element, "placeholder")));
  return selectByText(text ?? "", root);
}

/** Rendered text is costly, so few elements are asked for it. @param {TextMatch} wanted @param {Root} root */
function selectByText(wanted, root) {
  const [all, test] = [everythingIn(root), matcher(wanted)];
  const [word, length] = typeof wanted === "string" ? [fold(wanted).split(" ")[0], fold(wanted).length] : ["", Infinity];
  const holdsWord = (/** @type {Element} */ { textContent }) => foldCase((textContent ?? "").replace(INVISIBLE, "")).includes(word);
  const holders = new Set();
  for (const element of all) {
    const parent = element.parentElement;
    const isWorthALook = !parent || parent === root || holders.has(parent);
    if (isWorthALook && !element.matches("head, script, style, noscript") && holdsWord(element)) holders.add(element);
  }
  const mayHold = (/** @type {Element} */ element) => holders.has(element) || isInputButton(element) || (element.getRootNode() !== document && element.querySelector("slot"));
  // From the inside out: what shows too long a text makes that of its parent too long.
  const isTooLong = (/** @type {Element} */ element) => length < Infinity && fold(renderedText(element)).length > length;
  const [found, tooLong] = [/** @type {Element[]} */ ([]), new Set()];
  for (const element of all.filter(mayHold).reverse()) {
    if (!tooLong.has(element) && reads(element, test)) found.push(element);
    else if (holders.has(element) && element instanceof HTMLElement && (tooLong.has(element) || isTooLong(element)) && isVisible(element)) tooLong.add(element.parentElement);
  }
  return found.reverse();
}

/** A target that fails is tried again with what is hidden. */
const selected = remembered((/** @type {Target} */ target) => remembered((/** @type {Root} */ root) => select(target, root)));

/** @param {Element} element */
function isControl(element) {
  return isPressable(element) || element.matches("input, select, textarea, [contenteditable=''], [contenteditable=true]") || ["textbox", "combobox", "slider"].includes(roleOf(element));
}

/** @param {Filter} filter @param {Root} root @returns {(element: Element) => boolean} */
function filterOf({ has, has_no, is, contains, matches, not_matches, description }, root) {
  const inner = has ?? has_no;
  // What is hidden has no role.
  if (inner) return (element) => matchesOf(inner, element, inner.role === undefined).length > 0 === Boolean(has);
  if (is) {
    const members = new Set(is.flatMap((one) => matchesOf(one, root, one.role === undefined)));
    return (element) => members.has(element);
  }
  if (description !== undefined) return (element) => matcher({ matches: description })(descriptionOf(element));
  if (contains !== undefined) return (element) => fold(markupText(element)).includes(fold(contains));
  const test = matcher({ matches: matches ?? not_matches ?? "" });
  return (element) => test(markupText(element)) === (matches !== undefined);
}

/** @param {Target} target @param {Root} [root] @param {boolean} [withHidden] @returns {Element[]} */
function matchesOf(target, root = document, withHidden = false) {
  if (target.count_hidden && !withHidden) return matchesOf(target, root, true).filter((element) => !target.nth || isVisible(element) || standInFor(element));
  const roots = target.within ? matchesOf(target.within, root, withHidden) : [root];
  let found = [...new Set(roots.flatMap((within) => selected(target)(within)))];
  if (!withHidden) found = found.some(isVisible) ? found.filter(isVisible) : found.filter(standInFor);
  // A closed list shows none of its options.
  if (target.role === "option" && !found.every((at) => at.closest("select"))) found = found.filter((at) => !at.closest("select"));
  // A heading often says what its button or field does.
  if (target.role === "any" && found.some(isControl)) found = found.filter(isControl);
  if (target.text !== undefined || target.role === "any") {
    const outer = new Set(found.flatMap((element) => lineage(parentOf(element))));
    found = found.filter((element) => !outer.has(element));
  }
  if (target.has_text !== undefined) {
    const part = fold(target.has_text);
    found = found.filter((element) => reads(element, (text) => fold(text).includes(part)));
  }
  const { under, column } = target;
  if (under !== undefined) found = found.filter((element) => isUnder(element, under));
  if (column !== undefined) found = found.filter((element) => bareLabel(columnOf(element)) === bareLabel(column));
  for (const filter of target.filter ?? []) found = found.filter(filterOf(filter, root));
  if (target.role !== undefined) {
    // What is hidden from assistive technology has no role, but is better named than "missing".
    const exposed = found.filter((element) => !lineage(element).some((at) => at.matches("[aria-hidden=true], [inert]")));
    if (exposed.length) found = exposed;
  }
  return target.nth ? [found.at(target.nth - Number(target.nth > 0)) ?? []].flat() : found;
}

/** At least one match. @param {Target} target @param {boolean} [withHidden] */
function someOf(target, withHidden = false) {
  const found = matchesOf(target, document, withHidden);
  if (found.length) return found;
  throw new NotReady(matchesOf(target, document, true).length ? "hidden" : "missing");
}

/** @param {Element[]} found */
function only(found) {
  if (found.length === 1) return found[0];
  throw new NotReady("ambiguous", { count: found.length, first: found.slice(0, 5).map(summarize) });
}
