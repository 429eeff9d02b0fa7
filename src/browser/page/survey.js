// For a heal: lists the elements that a step could mean.

const MOST_CANDIDATES = 500;
/** Of a long list, so many stand for the rest. */
const MOST_OF_A_KIND = 25;

/** What the last survey listed. Rust names an element by its index. @type {Element[]} */
const surveyed = [];

/** @type {Map<Element, number>} */
const surveyedAt = new Map();

/** @param {Element} element */
function enlist(element) {
  const index = surveyedAt.get(element) ?? surveyed.push(element) - 1;
  surveyedAt.set(element, index);
  return index;
}

/** @type {(parent: ParentNode) => Map<string, Element[]>} */
const childrenByPattern = remembered((parent) => groupBy([...parent.children], patternOf));

/** Equal for the items of one list. @param {Element} item */
function listKey(item) {
  return JSON.stringify([patternOf(item), item.matches("tr, [role=row]") && !item.querySelector("td, [role=cell], [role=gridcell]"), headingOf(item)]);
}

/** The lists among its children, and what each way into their items leads to. @type {(parent: ParentNode) => { lists: Map<string, Element[]>, peers: Map<string, Element[]> }} */
const listsIn = remembered((parent) => ({ lists: groupBy([...parent.children], listKey), peers: new Map() }));

/** The elements that play the same part as this one in the records of its list, itself too. @param {Element} element */
function peersOf(element, item = recordOf(element) ?? element) {
  if (!item.parentNode || !isVisible(element)) return [element];
  const alike = (/** @type {ParentNode | null | undefined} */ parent, /** @type {string} */ pattern) => (parent && childrenByPattern(parent).get(pattern)) ?? [];
  const way = lineage(element).slice(0, lineage(element).indexOf(item)).reverse();
  // A cell is told by its column, whatever its class.
  const route = way.map((step) => (step.matches(CELLS) ? { place: [...(step.parentNode?.children ?? [])].indexOf(step) } : { pattern: patternOf(step), place: alike(step.parentNode, patternOf(step)).indexOf(step) }));
  const follow = (/** @type {Element | undefined} */ from, /** @type {{ pattern?: string, place: number }} */ { pattern, place }) => (pattern === undefined ? from?.children[place] : alike(from?.shadowRoot ?? from, pattern)[place]);
  const [{ lists, peers }, key] = [listsIn(item.parentNode), listKey(item) + JSON.stringify(route)];
  const found = peers.get(key) ?? (lists.get(listKey(item)) ?? []).flatMap((other) => route.reduce(follow, other) ?? []).filter(isVisible);
  peers.set(key, found);
  return found.includes(element) ? found : [element];
}

/** Of the lists that it could be an item of, the one whose length is closest to `count`. @param {Element} element @param {number} count */
function listOf(element, count) {
  const [own, heading] = [peersOf(element), headingOf(recordOf(element) ?? element)];
  const others = lineage(element).slice(0, 6).map((item) => peersOf(element, item));
  // The author's list may span groups, but never another heading's list.
  const alike = descendants(document).filter((at) => at.className && at.localName === element.localName && patternOf(at) === patternOf(element) && isVisible(at));
  const isOneSection = alike.length === count || alike.slice(0, 200).every((at) => headingOf(recordOf(at) ?? at) === heading);
  const lists = [own, ...others, ...(alike.includes(element) && isOneSection ? [alike] : [])];
  // It stands for the old list's first item.
  const distance = (/** @type {Element[]} */ list) => Math.abs(Math.log(list.length / count)) + (list[0] === element ? 0 : 0.01);
  return count > 1 ? lists.reduce((best, list) => (distance(list) < distance(best) ? list : best)) : own;
}

const OPEN_TABS = "[role=tab][aria-selected=true], li.active > a[href^='#']:not([href='#'])";

/** Where each candidate stood. @type {WeakMap<Element, string>} */
const surveyedPaths = new WeakMap();

/** A page that polls may have drawn a value anew since the survey. The guard compares it again before it is read. @param {number} index */
function surveyedOrRedrawn(index) {
  const [element, path] = [surveyed[index], surveyedPaths.get(surveyed[index])];
  const [redrawn] = element.isConnected || !path ? [] : select({ xpath: path }, document);
  return redrawn && patternOf(redrawn) === patternOf(element) && !isControl(redrawn) ? redrawn : element;
}

/** @param {Element} element */
function candidate(element) {
  const described = describeAmongOthers(element);
  surveyedPaths.set(element, described.xpath);
  return { index: enlist(element), element: described, is_open_tab: element.matches(OPEN_TABS), list: enlist(peersOf(element)[0]), list_length: peersOf(element).length };
}

/** Of more elements than can be described, those that are likeliest. @param {Element[]} all @param {string[]} hints @param {string | null} record */
function likeliest(all, hints, record) {
  if (all.length <= MOST_CANDIDATES) return all;
  const [clues, key] = [hints.map(fold).filter(Boolean), fold(record ?? "")];
  const textIn = remembered((/** @type {Element} */ at) => (textLengthOf(at) <= LONGEST_TEXT ? fold(at.textContent ?? "") : ""));
  const worth = (/** @type {Element} */ at) => {
    const own = fold(`${textIn(at)} ${[...at.attributes].map(({ value }) => value).join(" ")}`);
    const isInRecord = key !== "" && lineage(at).slice(0, 5).some((outer) => textIn(outer).includes(key));
    return (isInRecord ? 100 : 0) + clues.filter((clue) => own.includes(clue)).length;
  };
  const kindOf = (/** @type {{ at: Element, worth: number }} */ { at, worth }) => `${worth} ${lineage(at).slice(0, 3).map(patternOf)}`;
  const kinds = [...groupBy(all.map((at) => ({ at, worth: worth(at) })), kindOf).values()];
  const kept = kinds.flatMap((same) => same.slice(0, MOST_OF_A_KIND).map((one, place) => ({ ...one, place })));
  const best = new Set(kept.sort((a, b) => b.worth - a.worth || a.place - b.place).slice(0, MOST_CANDIDATES).map(({ at }) => at));
  return all.filter((at) => best.has(at));
}

/**
 * `list` narrows it to one of that list's records. `tag` widens it to plain elements of that tag.
 * `with_long` widens it to texts of any length. `hints` are texts that the old element had, and `record` is that of its record.
 * @param {{ kind: Kind, list: Target | null, tag: string | null, with_long: boolean, hints: string[], record: string | null }} request
 */
function survey({ kind, list, tag, with_long, hints, record }) {
  const worth = (/** @type {Element} */ item) => piecesOf(item).length + (record && piecesOf(item).some((piece) => fold(piece) === fold(record)) ? 100 : 0);
  const fullest = list && someOf(list).slice(0, 200).reduce((most, item) => (worth(item) > worth(most) ? item : most));
  const isPlain = (/** @type {Element} */ element) => element.localName === tag && (kind !== "press" || (!lineage(element).some(isPressable) && !descendants(element).some(isPressable)));
  const isLong = (/** @type {Element} */ element) => with_long && textLengthOf(element) > LONGEST_TEXT && element.matches("body :not(script, style, noscript, template)");
  const all = descendants(fullest ?? document).filter((element) => isOfKind(element, kind) || isPlain(element) || isLong(element));
  return likeliest([...all.filter(isVisible), ...all.filter((element) => !isVisible(element))], hints, record).map(candidate);
}

/** @param {Target} target */
function surveyMatches(target) {
  return matchesOf(target).slice(0, 100).map(candidate);
}

function surveyFrames() {
  return matchesOf({ css: "iframe, frame" }).slice(0, 8).map(candidate);
}

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

/** @type {EventTarget | undefined} */
let lastEdited;
/** @type {WeakSet<EventTarget>} */
const edited = new WeakSet();
addEventListener("input", (event) => edited.add((lastEdited = event.composedPath()[0])), true);

function dialogInUse() {
  if (!(lastEdited instanceof Element) || !isShown(lastEdited)) return null;
  const dialog = dialogOf(lastEdited);
  const middle = dialog && middleOf(dialog);
  return middle && lineage(elementAt(middle)).includes(dialog) ? pathOf(dialog, false) : null;
}

/** @param {Element} one @param {Element} other */
function overlaps(one, other) {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** What lies over the page, and the controls in it. */
function surveyOverlay() {
  const over = cover?.isConnected && isVisible(cover) ? overlayAround(cover) : null;
  const floats = (/** @type {Element} */ at) => at.matches("dialog, [role=dialog], [role=alertdialog]") || (/fixed|absolute/.test(getComputedStyle(at).position) && isOnTop(at));
  const isOnTop = (/** @type {Element} */ at) => {
    const point = middleOf(at);
    return Boolean(point && lineage(elementAt(point)).includes(at));
  };
  // The buttons of what holds the covered element are the page's own.
  const controlsIn = (/** @type {Element} */ root) => (over && lineage(chosen).includes(root) ? [] : descendants(root)).filter((at) => isPressable(at) && isVisible(at) && isOnTop(at));
  // A backdrop has no controls; its dialog is a later element that floats above it.
  const later = descendants(document).filter((at) => isVisible(at) && (over ? floats(at) && overlaps(at, over) && !lineage(chosen).includes(at) : at.matches(DIALOGS)));
  const floating = new Set(later);
  const outermost = later.filter((at) => !lineage(parentOf(at)).some((outer) => floating.has(outer)));
  const root = [...(over ? [over] : []), ...outermost.reverse()].find((at) => controlsIn(at).length) ?? over;
  const isAlarm = (/** @type {Element} */ at) => (at.matches("[role=alert], [role=alertdialog]") || /error|fail/i.test(`${attribute(at, "id")} ${attribute(at, "class")}`)) && isVisible(at) && textLengthOf(at) > 0;
  return root && { text: shorten(textOf(root), 600), is_alarm: [root, ...descendants(root)].some(isAlarm), summary: summarize(root), controls: controlsIn(root).slice(0, 30).map(candidate) };
}

/** What may bring a hidden element into view, likeliest first, and whether by hover. @param {number} index */
function surveyOpeners(index) {
  const line = lineage(surveyed[index]);
  const shut = line.findLast((at) => !isVisible(at) && at !== document.documentElement) ?? line[0];
  const holders = lineage(parentOf(shut)).filter((at) => isVisible(at) && !at.matches("html, body")).slice(0, 2);
  const ids = line.filter((at) => !isVisible(at)).map((at) => attribute(at, "id")).filter(Boolean);
  const names = (/** @type {Element} */ at) => ["aria-controls", "popovertarget", "href", "data-target", "data-bs-target"].some((name) => ids.includes(attribute(at, name).replace(/^#/, "")));
  // A label may tick a hidden box that a style opens the menu by.
  const isSwitch = (/** @type {Element} */ at) => at instanceof HTMLLabelElement && at.control?.matches("[type=checkbox]:not([name])");
  const pressable = descendants(document).filter((at) => (isPressable(at) || isSwitch(at)) && isVisible(at));
  const beside = holders.flatMap((holder) => pressable.filter((at) => holder.contains(at) && !attribute(at, "href").match(/^[^#j]/)).slice(0, 4));
  const stated = pressable.filter((at) => names(at) || (at.matches("summary") && line.includes(at.parentElement ?? at)) || line.some((shown) => referenced(shown, "aria-labelledby").some((label) => label === at)));
  const record = recordOf(line[0]);
  const hovered = record && isVisible(record) ? [record] : holders.slice(0, 1).flatMap((holder) => [...pressable.filter((at) => holder.contains(at)).slice(0, 1), holder]);
  return [...stated.map((at) => [candidate(at), false]), ...hovered.map((at) => [candidate(at), true]), ...beside.filter((at) => !stated.includes(at)).map((at) => [candidate(at), false])];
}

/** The open tab that is closest to this tab. @param {number} index */
function surveyOpenTab(index) {
  const holders = roleOf(surveyed[index]) === "tab" ? lineage(surveyed[index]) : [];
  const open = holders.flatMap((at) => [...at.querySelectorAll(OPEN_TABS)]).find(isVisible);
  return open ? candidate(open) : null;
}

/** @param {number} index */
function chooseSurveyed(index) {
  chosen = surveyed[index];
}
