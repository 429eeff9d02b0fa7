// For a heal: lists the elements that a step could mean, and writes targets that will last.

const MOST_CANDIDATES = 1500;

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

/** The elements that play the same part as this one in the records of its list. @param {Element} element */
function peersOf(element) {
  const item = recordOf(element) ?? element;
  const route = lineage(element).slice(0, lineage(element).indexOf(item)).reverse();
  const follow = (/** @type {Element | undefined} */ from, /** @type {Element} */ step) => {
    const alike = (/** @type {Element | null | undefined} */ parent) => [...(parent?.children ?? [])].filter((child) => patternOf(child) === patternOf(step));
    return alike(from)[alike(step.parentElement).indexOf(step)];
  };
  const isHeader = (/** @type {Element} */ row) => row.matches("tr") && !row.querySelector("td");
  const items = [...(item.parentNode?.children ?? [])].filter((other) => patternOf(other) === patternOf(item) && isHeader(other) === isHeader(item) && headingOf(other) === headingOf(item));
  return items.flatMap((other) => route.reduce(follow, other) ?? []).filter(isVisible);
}

/** @param {Element} element */
function candidate(element) {
  const peers = peersOf(element);
  const isToggle = element.matches("[aria-haspopup]:not([aria-haspopup=false], [aria-expanded=true]), [aria-expanded=false], details:not([open]) > summary, [role=tab]:not([aria-selected=true])");
  const isOpenTab = element.matches("[role=tab][aria-selected=true], li.active > a[href^='#']:not([href='#'])");
  return { index: enlist(element), element: describe(element), is_open_tab: isOpenTab, place: peers.indexOf(element) + 1, list: enlist(peers[0] ?? element), opens: isToggle };
}

/**
 * `list` narrows it to one of that list's records. `tag` widens it to plain elements of that tag.
 * @param {{ kind: Kind, list?: Target, tag?: string }} request
 */
function survey({ kind, list, tag }) {
  const fullest = list && someOf(list).reduce((most, record) => (piecesOf(record).length > piecesOf(most).length ? record : most));
  const isPlain = (/** @type {Element} */ element) => element.localName === tag && !lineage(element).some(isPressable) && !descendants(element).some(isPressable);
  const all = descendants(fullest ?? document).filter((element) => isOfKind(element, kind) || isPlain(element));
  const shown = all.filter(isVisible);
  return [...shown, ...all.filter((element) => !isVisible(element))].slice(0, MOST_CANDIDATES).map(candidate);
}

function surveyFrames() {
  return matchesOf({ css: "iframe, frame" }).slice(0, 8).map(candidate);
}

/** What lies over the page, and the controls in it. */
function surveyOverlay() {
  const over = cover?.isConnected && isVisible(cover) ? overlayAround(cover) : null;
  const floats = (/** @type {Element} */ at) => at.matches("dialog, [role=dialog], [role=alertdialog]") || (/fixed|absolute/.test(getComputedStyle(at).position) && isOnTop(at));
  const isOnTop = (/** @type {Element} */ at) => {
    const point = middleOf(at);
    return Boolean(point && lineage(elementAt(point)).includes(at));
  };
  const controlsIn = (/** @type {Element} */ root) => descendants(root).filter((at) => isPressable(at) && isVisible(at) && isOnTop(at));
  // A backdrop has no controls; its dialog is a later element that floats above it.
  const later = descendants(document).filter((at) => isVisible(at) && (over ? floats(at) : at.matches("dialog, [role=dialog], [role=alertdialog], [aria-modal=true]")));
  const outermost = later.filter((at) => !later.some((outer) => outer !== at && outer.contains(at)));
  const root = [...(over ? [over] : []), ...outermost.reverse()].find((at) => controlsIn(at).length) ?? over;
  return root && { text: shorten(textOf(root), 600), summary: summarize(root), controls: controlsIn(root).slice(0, 30).map(candidate) };
}

/** What may bring a hidden element into view, likeliest first, and whether by hover. @param {number} index */
function surveyOpeners(index) {
  const line = lineage(surveyed[index]);
  const shut = line.findLast((at) => !isVisible(at) && at !== document.documentElement) ?? line[0];
  const holders = lineage(parentOf(shut)).filter((at) => isVisible(at) && !at.matches("html, body")).slice(0, 2);
  const ids = line.filter((at) => !isVisible(at)).map((at) => attribute(at, "id")).filter(Boolean);
  const names = (/** @type {Element} */ at) => ["aria-controls", "popovertarget", "href", "data-target", "data-bs-target"].some((name) => ids.includes(attribute(at, name).replace(/^#/, "")));
  const pressable = descendants(document).filter((at) => isPressable(at) && isVisible(at));
  const beside = holders.flatMap((holder) => pressable.filter((at) => holder.contains(at) && !attribute(at, "href").match(/^[^#j]/)).slice(0, 4));
  const stated = pressable.filter((at) => names(at) || (at.matches("summary") && line.includes(at.parentElement ?? at)) || line.some((shown) => referenced(shown, "aria-labelledby").some((label) => label === at)));
  const record = recordOf(line[0]);
  const hovered = record && isVisible(record) ? [record] : holders.slice(0, 1).flatMap((holder) => [...pressable.filter((at) => holder.contains(at)).slice(0, 1), holder]);
  return [...stated.map((at) => [{ ...candidate(at), opens: true }, false]), ...hovered.map((at) => [candidate(at), true]), ...beside.filter((at) => !stated.includes(at)).map((at) => [candidate(at), false])];
}

/**
 * @typedef {object} Brief
 * @property {number} index
 * @property {boolean} by_words whether its own words may name it, which a read's may not
 * @property {boolean} by_address whether a link's address is to name it before its words do
 * @property {boolean} all whether the target is to match its whole list
 * @property {boolean} by_place whether it is meant by its place in its list
 * @property {string | null} record_text the text that tells its record from the others
 * @property {string | null} old_css the selector that is being replaced
 * @property {string[]} values the run's input values
 * @property {Target | null} list the list in whose records it is a field
 */

/** Targets for the element by itself, the most lasting first. @param {Element} element @param {boolean} byWords @returns {Target[]} */
function namesFor(element, byWords, byAddress = false) {
  const [role, name, id, tag] = [roleOf(element), nameOf(element), attribute(element, "id"), element.localName];
  const hasRole = role !== "" && role !== "generic";
  const isField = element.matches("input, select, textarea") && !isInputButton(element);
  // A count or a price in a name changes from run to run. Any other number says which one it is.
  const varies = (/** @type {string} */ text) => /\(\d+\)|\p{Sc}\s?\d|\d\s?\p{Sc}/u.test(text) || piecesOf(element).some((piece) => /^\d{1,3}$/.test(piece) && piece !== text);
  const steady = (/** @type {string} */ text) => (varies(text) ? { matches: `^${text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&").replace(/\d+(\\?[.,]\d+)*/g, "[\\d.,]+")}$` } : text);
  const says = (/** @type {string} */ text) => (byWords || isField) && text !== "" && text.length <= 80 && /[\p{L}\p{N}\p{S}]/u.test(text);
  const withValue = (/** @type {string} */ key) => (/^[\w ./-]{1,60}$/.test(attribute(element, key)) ? [{ css: `${tag}[${key}="${attribute(element, key)}"]` }] : []);
  return [
    isLasting(testidOf(element)) ? [{ testid: testidOf(element) }] : [],
    // A number in an address is a record's.
    byAddress && !/\d/.test(attribute(element, "href")) ? withValue("href") : [],
    byWords && name !== "" && !/[\p{L}\p{N}]/u.test(name) ? withValue("title") : [],
    isField && labelsOf(element).length && says(name) ? [{ label: steady(name) }] : [],
    hasRole && says(name) ? [{ role, name: steady(name) }] : [],
    says(attribute(element, "placeholder")) ? [{ placeholder: attribute(element, "placeholder") }] : [],
    !isField && says(squash(textOf(element))) ? [{ text: steady(squash(textOf(element))) }] : [],
    isLasting(id) ? [{ css: `#${id}` }] : [],
    isLasting(attribute(element, "name")) ? withValue("name") : [],
    element.matches("iframe, [data-label]") ? ["title", "data-label", "src"].flatMap(withValue) : [],
    lastingClasses(element).map((name) => ({ css: `.${name}` })),
    hasRole && !["paragraph", "strong", "emphasis"].includes(role) ? [{ role }] : [],
    [{ css: tag }],
  ].flat();
}

/** Targets for the places that hold it. @param {Element} element @returns {Target[]} */
function placesAround(element) {
  const holders = lineage(parentOf(element)).filter((at) => !at.matches("html, body")).slice(0, 8);
  const heading = headingOf(recordOf(element) ?? element);
  const named = holders.flatMap((at) => [
    ...(!NAMED_BY_CONTENT.has(roleOf(at)) && nameOf(at) && roleOf(at) !== "generic" ? [{ role: roleOf(at), name: nameOf(at) }] : []),
    ...namesFor(at, false).filter((target) => target.testid ?? target.css?.startsWith("#")),
  ]);
  const headed = holders.filter((at) => heading && fold(textOf(at)).includes(fold(heading))).slice(0, 1).flatMap((at) => namesFor(at, false).map((target) => ({ ...target, has_text: heading })));
  return [...named, ...headed, ...holders.flatMap((at) => namesFor(at, false))];
}

/** The way down from `top` by tags and places. @param {Element} element @param {Element} top */
function routeFrom(element, top) {
  const steps = lineage(element).slice(0, lineage(element).indexOf(top)).reverse();
  const step = (/** @type {Element} */ at) => {
    const same = [...(at.parentNode?.children ?? [])].filter((other) => other.localName === at.localName);
    return same.length > 1 ? `${at.localName}:nth-of-type(${same.indexOf(at) + 1})` : at.localName;
  };
  return steps.map(step).join(" > ");
}

/**
 * A selector of tags, ids and classes, with each name as the element or an ancestor now spells it:
 * `.row_label` as `.ui-row-label`. @param {string} css @param {Element} element @returns {Target[]}
 */
function respelled(css, element) {
  if (!/^[\w .#-]+$/.test(css) || !/[.#]/.test(css)) return [];
  const wordsIn = (/** @type {string} */ name) => name.split(/[-_]+|(?=[A-Z])/).map(fold);
  const respell = (/** @type {string} */ part, /** @type {Element} */ at) =>
    part.replace(/([.#])([\w-]+)/g, (old, sign, name) => {
      const own = sign === "#" ? [attribute(at, "id")].filter(isLasting) : lastingClasses(at);
      const fitting = own.filter((now) => wordsIn(name).every((word) => wordsIn(now).includes(word)));
      return fitting.length ? sign + fitting.sort((a, b) => a.length - b.length)[0] : old;
    });
  const parts = [];
  let line = lineage(element);
  for (const part of css.trim().split(/ +/).reverse()) {
    const place = line.findIndex((at) => at.matches(respell(part, at)));
    if (place < 0 || (place > 0 && !parts.length)) return [];
    parts.unshift(respell(part, line[place]));
    line = line.slice(place + 1);
  }
  return [{ css: parts.join(" ") }];
}

/** Targets that match the element and nothing else, the most lasting first. @param {Brief} brief @returns {Target[]} */
function writeTargets(brief) {
  const element = surveyed[brief.index];
  const record = recordOf(element);
  const root = (brief.list && matchesOf(brief.list).find((item) => lineage(element).includes(item))) ?? document;
  const wanted = brief.all || brief.by_place ? peersOf(element) : [element];
  const top = root instanceof Element ? root : record;
  const own = namesFor(element, brief.by_words && !brief.by_place, brief.by_address);
  const names = [...own, ...(top && top !== element ? [{ css: routeFrom(element, top) }] : [])];
  const within = (/** @type {Target[]} */ inner, /** @type {Target[]} */ places) => inner.flatMap((name) => places.map((place) => ({ ...name, within: place })));
  const renamed = brief.old_css === null || brief.by_place ? [] : respelled(brief.old_css, element);
  /** @type {Target[]} */
  let targets;
  if (brief.record_text !== null) {
    const holder = record ?? lineage(element).find((at) => fold(textOf(at)).includes(fold(brief.record_text ?? ""))) ?? element;
    const rows = namesFor(holder, false).sort((a, b) => Number(Boolean(b.testid ?? b.role)) - Number(Boolean(a.testid ?? a.role))).map((row) => ({ ...row, has_text: brief.record_text ?? "" }));
    const placed = [...rows, ...within(rows, placesAround(holder).slice(0, 6))];
    const sayIt = own.filter((name) => JSON.stringify(name).toLowerCase().includes(fold(brief.record_text ?? "")));
    // The author told this record by its id, not by its text.
    const byId = renamed.filter(({ css }) => css?.startsWith(`#${attribute(holder, "id")} `) && brief.old_css?.startsWith(css.split(" ")[0]));
    targets = [...sayIt, ...byId, ...(holder === element ? placed : within(names, placed))];
  } else {
    const caption = captionOf(element).replace(/'/g, "");
    const byCaption = brief.by_words || !caption || brief.all ? [] : ["", "/*"].map((below) => ({ xpath: `//*[normalize-space()='${caption}']/following-sibling::*[1]${below}` }));
    const isSpecific = (/** @type {Target} */ name) => name.testid ?? name.name ?? name.label ?? name.text ?? name.placeholder ?? /^#|\[/.exec(name.css ?? "");
    const places = root === document ? placesAround(element) : [];
    // A bare class or tag that matches today would match the next list that the page gains.
    const [specific, loose] = [names.filter(isSpecific), names.filter((name) => !isSpecific(name))];
    const pinned = places.filter((place) => isSpecific(place) ?? place.has_text);
    const inCaptioned = caption && !brief.all && parentOf(element) ? namesFor(parentOf(element) ?? element, false).map((row) => ({ ...row, has_text: caption })) : [];
    const nested = [1, 2].map((levels) => ({ css: lineage(element).slice(0, levels + 1).reverse().map((at) => at.localName).join(" > ") }));
    targets = [...specific, ...within(specific, places), ...(root === document ? byCaption : []), ...renamed, ...within(loose, pinned), ...loose, ...within(nested, pinned), ...within(loose, [...inCaptioned, ...places])];
  }
  // An id such as `add-trail-mug` holds an input in a form that no template gives.
  const bare = (/** @type {string} */ text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
  const spells = (/** @type {Target | undefined} */ target) =>
    target !== undefined && (brief.values.some((value) => bare(value).length > 2 && bare(target.testid ?? target.css ?? "").includes(bare(value))) || (brief.record_text !== null && /\d$/.test(target.testid ?? /^#.*/.exec(target.css ?? "")?.[0] ?? "")));
  const fits = (/** @type {Target} */ target) => {
    const found = matchesOf(target, root, !isVisible(element)).map((match) => (brief.by_words ? subjectOf(match, isPressable(element) ? "press" : "text") : match));
    return !spells(target) && !spells(target.within) && found.length === wanted.length && found.every((match, place) => match === wanted[place]);
  };
  // The author's list may span groups that are not peers, but never another heading's list.
  const isWider = (/** @type {Target} */ target) => {
    const found = matchesOf(target);
    const isKin = (/** @type {Element} */ match) => headingOf(match) === headingOf(element) && record?.parentElement?.contains(match);
    return !spells(target) && found.length > wanted.length && found.includes(element) && found.every(isKin);
  };
  const fitting = brief.all && brief.record_text === null ? renamed.filter(isWider) : [];
  for (const target of targets.slice(0, 400)) if (fitting.length < 6 && fits(target)) fitting.push(target);
  return brief.by_place ? fitting.map((target) => ({ ...target, nth: wanted.indexOf(element) + 1 })) : fitting;
}

/** @param {number} index */
function chooseSurveyed(index) {
  chosen = surveyed[index];
}
