// Writes targets that will last.

/**
 * @typedef {object} Brief
 * @property {number} index
 * @property {boolean} by_words whether its own words may name it, which a read's may not
 * @property {boolean} by_address whether a link's address is to name it before its words do
 * @property {boolean} all whether the target is to match its whole list
 * @property {number} count how many items that list had, or 0
 * @property {boolean} by_place whether it is meant by its place in its list
 * @property {string | null} record_text the text that tells its record from the others
 * @property {Target | null} old the target that is being replaced
 * @property {string | null} label the label that it has, if that is not the text just before it
 * @property {string[]} values the run's input values
 * @property {Target | null} list the list in whose records it is a field
 */

/** @param {string} text */
function escapePattern(text) {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");
}

/** A number that is drawn by itself is a count, unless it ends a name as in "Restart node 3". @param {string} name @param {Text} node */
function isCountIn(name, { data, parentElement }) {
  const number = data.trim();
  return /^\d{1,3}$/.test(number) && number !== name && (!name.endsWith(number) || squash(parentElement?.textContent) === number);
}

/** Targets for the element by itself, the most lasting first. @param {Element} element @param {boolean} byWords @returns {Target[]} */
function namesFor(element, byWords, byAddress = false) {
  const [role, name, id, tag] = [roleOf(element), nameOf(element), attribute(element, "id"), element.localName];
  // A list that the page draws may be named by its label and its present choice.
  const choice = isCustomList(element) && element.matches(":not([role=listbox])") ? squash(textOf(element)) : "";
  const label = choice && name.endsWith(` ${choice}`) ? name.slice(0, -choice.length - 1) : "";
  const hasRole = role !== "" && role !== "generic";
  const isField = (element.matches("input, select, [role=listbox]") || takesText(element)) && !isInputButton(element);
  // A count or a price in a name changes from run to run. Any other number says which one it is.
  const varies = (/** @type {string} */ text) => /\(\d+\)|\p{Sc}\s?\d|\d\s?\p{Sc}/u.test(text) || textNodesOf(element).some((node) => isCountIn(text, node));
  // A message that counted something is not to pass with a count of nothing.
  const anyLike = (/** @type {string} */ number) => (isPressable(element) || isField || number.startsWith("0") ? "[\\d.,]+" : "[1-9][\\d.,]*");
  const steady = (/** @type {string} */ text) => (varies(text) ? { matches: `^${escapePattern(text).replace(/\d+(\\?[.,]\d+)*/g, anyLike)}$` } : text);
  // A link to a page of a list has its number in its address too. A row's own number comes first in it.
  const isCount = /^\d+$/.test(name) && (/^\/\D*$/.test(attribute(element, "href")) || (columnOf(element) !== "" && piecesOf(element.closest("tr") ?? element)[0] !== name));
  const says = (/** @type {string} */ text) => (byWords || isField) && !isCount && text !== "" && text.length <= 80 && /[\p{L}\p{N}\p{S}]/u.test(text);
  const withValue = (/** @type {string} */ key) => (/^[\w ./-]{1,60}$/.test(attribute(element, key)) ? [{ css: `${tag}[${key}="${attribute(element, key)}"]` }] : []);
  return [
    isLasting(testidOf(element)) ? [{ testid: testidOf(element) }] : [],
    // A number in an address is a record's.
    (byAddress || (byWords && isCount)) && !/\d/.test(attribute(element, "href")) ? withValue("href") : [],
    byWords && name !== "" && !/[\p{L}\p{N}]/u.test(name) ? withValue("title") : [],
    isField && labelsOf(element).length && says(name) ? [{ label: steady(name) }] : [],
    hasRole && says(name) ? [{ role, name: label ? { matches: `^${escapePattern(label)}( |$)` } : steady(name) }] : [],
    says(attribute(element, "placeholder")) ? [{ placeholder: attribute(element, "placeholder") }] : [],
    !isField && !choice && says(squash(textOf(element))) ? [{ text: steady(squash(textOf(element))) }] : [],
    isLasting(id) ? [{ css: `#${id}` }] : [],
    isLasting(attribute(element, "name")) ? withValue("name") : [],
    element.matches("iframe, [data-label]") ? ["title", "data-label", "src"].flatMap(withValue) : [],
    byWords && name === "" && isPressable(element) ? byIcon(element) : [],
    lastingClasses(element).map((name) => ({ css: `.${name}` })),
    hasRole && !["paragraph", "strong", "emphasis"].includes(role) ? [{ role }] : [],
    [{ css: tag }],
  ].flat();
}

/** For a control with no words. An icon's most particular class tends to come last. @param {Element} element @returns {Target[]} */
function byIcon(element) {
  const icon = element.querySelector("svg, i, span:empty");
  if (!icon) return [];
  const marks = [...TESTID_ATTRIBUTES, "data-icon"].filter((key) => isLasting(attribute(icon, key))).map((key) => `[${key}="${attribute(icon, key)}"]`);
  return [...marks, ...lastingClasses(icon).reverse().map((name) => `.${name}`)].map((mark) => ({ css: `${element.localName}:has(${mark})` }));
}

/** One with a number in it is mostly a count, and its own text would find it by its value. @param {Element} element */
function lastingHeadingOf(element) {
  const heading = headingOf(recordOf(element) ?? element);
  return /\d/.test(heading) || isOwnText(heading, element) ? "" : heading;
}

/** As a caption gives its table a name. @param {string} text @param {Element} element */
function isOwnText(text, element) {
  return !isPressable(element) && fold(text) === fold(textOf(element));
}

/** The closest first. @param {Element} element */
function holdersOf(element) {
  return lineage(parentOf(element)).filter((at) => !at.matches("html, body") && canScope(at, element)).slice(0, 8);
}

/** `within` looks into a component, but not from its inside at what is slotted there. @param {Element} outer @param {Element} element */
function canScope(outer, element) {
  const root = outer.getRootNode();
  return !(root instanceof ShadowRoot) || descendants(outer).includes(element) || outer === element;
}

/** Targets for the places that hold it. @param {Element} element @returns {Target[]} */
function placesAround(element) {
  const [holders, heading] = [holdersOf(element), lastingHeadingOf(element)];
  const named = holders.flatMap((at) => [
    ...(!NAMED_BY_CONTENT.has(roleOf(at)) && nameOf(at) && roleOf(at) !== "generic" && !isOwnText(nameOf(at), element) ? [{ role: roleOf(at), name: nameOf(at) }] : []),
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

/** Those of `names` narrowed by the label or the column that says what the element is. @param {Element} element @param {Target[]} names @param {string | null} label */
function labelled(element, names, label) {
  const [column, caption] = [columnOf(element), label ?? captionOf(element)];
  const leaf = element.children.length ? [] : [{ css: `${element.localName}:not(:has(*))` }];
  const narrower = column ? { column } : /\p{L}/u.test(caption) && caption !== nameOf(element) ? { under: caption.replace(/\s*:$/, "") } : null;
  return narrower ? [...names, ...leaf].map((name) => ({ ...name, ...narrower })) : [];
}

/** @param {Target[]} inner @param {Target[]} places @returns {Target[]} */
function eachWithin(inner, places) {
  return inner.flatMap((name) => places.map((place) => ({ ...name, within: place })));
}

/** Targets that stay with the record that has this text. @param {Element} element @param {Brief} brief @param {string} text @param {Target[]} own @param {Target[]} renamed */
function inRecordTargets(element, brief, text, own, renamed) {
  const holder = [recordOf(element), ...lineage(element)].find((at) => at && canScope(at, element) && fold(textOf(at)).includes(fold(text))) ?? element;
  const rows = namesFor(holder, false).sort((a, b) => Number(Boolean(b.testid ?? b.role)) - Number(Boolean(a.testid ?? a.role))).map((row) => ({ ...row, has_text: text }));
  // A bare tag matches the record's wrappers too.
  const innermost = holder.parentElement ? [{ css: `${holder.localName}:has(> ${routeFrom(element, holder).replace(/:nth-of-type\(\d+\)/g, "") || "*"})`, has_text: text }] : [];
  const byTestid = holder === element ? [] : authorsPlaces(element, brief.old).filter((place) => place.testid && place.has_text === text);
  const placed = [...byTestid, ...rows, ...eachWithin(rows, placesAround(holder).slice(0, 6)), ...innermost];
  // A row's name is all of its cells.
  const sayIt = own.filter((name) => roleOf(element) !== "row" && fold(JSON.stringify(name)).includes(fold(text)));
  // The author told this record by its id, not by its text.
  const byId = renamed.filter(({ css }) => css?.startsWith(`#${attribute(holder, "id")} `) && brief.old?.css?.startsWith(css.split(" ")[0]));
  const inner = [...own.filter((name) => isSpecific(name) ?? name.css?.startsWith(".")), ...labelled(element, own, brief.label), ...own, { css: routeFrom(element, holder) }];
  // The author told it by its own words, and the record's text only stood beside them.
  const byWords = Object.keys(brief.old ?? {}).every((key) => ["role", "name", "text"].includes(key)) ? inAuthorsWords(element, brief.old) : [];
  return [...sayIt, ...byWords, ...byId, ...(holder === element ? placed : eachWithin(inner, placed))];
}

/** @param {Target} name */
function isSpecific(name) {
  return name.testid ?? name.name ?? name.label ?? name.text ?? name.placeholder ?? /^#|\[/.exec(name.css ?? "")?.[0];
}

/** A control that now says more, by the words that the author named it by. @param {Element} element @param {Target | null} old @returns {Target[]} */
function inAuthorsWords(element, old) {
  const [words, role] = [old?.name ?? old?.text, roleOf(element)];
  if (words === undefined || !isPressable(element)) return [];
  const pattern = typeof words === "string" ? { matches: `(^| )${escapePattern(words)}( |$)` } : words;
  return [role === "generic" ? { text: pattern } : { role, name: pattern }];
}

/** The places around it that hold the text by which the author named its place. @param {Element} element @param {Target | null} old @returns {Target[]} */
function authorsPlaces(element, old) {
  const held = old?.within?.has_text;
  const holders = holdersOf(element).filter((at) => held && fold(textOf(at)).includes(fold(held)));
  const names = holders.slice(0, 3).flatMap((at) => namesFor(at, false));
  return names.filter((name) => name.testid ?? name.role ?? /^[.#]/.test(name.css ?? "")).map((name) => ({ ...name, has_text: held }));
}

/** The last resort: the way down to it from a place that has a name. @param {Element} element @returns {Target[]} */
function byRoute(element) {
  const from = (/** @type {Element} */ at) => namesFor(at, false).filter(isSpecific).map((within) => ({ css: `${at.localName} > ${routeFrom(element, at)}`, within }));
  return holdersOf(element).flatMap(from);
}

/** @param {Element} element @param {Brief} brief @param {Root} root @param {Target[]} own @param {Target[]} renamed */
function freeTargets(element, brief, root, own, renamed) {
  const top = root instanceof Element ? root : recordOf(element);
  const route = top && top !== element ? [{ css: routeFrom(element, top) }] : [];
  const places = root === document ? placesAround(element) : [];
  // A bare class or tag that matches today would match the next list that the page gains.
  const [specific, loose] = [own.filter(isSpecific), own.filter((name) => !isSpecific(name))];
  const pinned = places.filter((place) => isSpecific(place) ?? place.has_text);
  const [heading, text] = [root === document ? lastingHeadingOf(element) : "", squash(textOf(element))];
  const headed = (/** @type {Target[]} */ names) => (heading ? names.map((name) => ({ ...name, under: heading })) : []);
  const tile = brief.label && !brief.all ? recordOf(element) : null;
  const byTile = tile ? eachWithin(loose, namesFor(tile, false).map((name) => ({ ...name, has_text: brief.label ?? "" }))) : [];
  const byLabel = brief.all && !columnOf(element) ? [] : labelled(element, loose, brief.label);
  // The rest of a message may vary, which is why its author named only a part.
  const held = brief.by_words && !isControl(element) && fold(text).includes(fold(brief.old?.has_text ?? "\0")) ? namesFor(element, false).map((name) => ({ ...name, has_text: brief.old?.has_text })) : [];
  const byText = brief.by_words && !brief.by_place && !takesText(element) && !isCustomList(element) && /\D/.test(text) && text.length <= 80 ? loose.map((name) => ({ ...name, has_text: text })) : [];
  const nested = [1, 2].map((levels) => ({ css: lineage(element).slice(0, levels + 1).reverse().map((at) => at.localName).join(" > ") }));
  const classes = root === document ? [] : loose.filter((name) => name.css?.startsWith("."));
  const kept = brief.by_place ? [] : [...inAuthorsWords(element, brief.old), ...eachWithin(own, authorsPlaces(element, brief.old))];
  const reframed = brief.old?.frame ? [{ ...brief.old, frame: undefined }] : [];
  // The author's pattern leaves out what varies.
  const patterned = brief.by_words && typeof brief.old?.name === "object" ? kept.filter((name) => name.name === brief.old?.name) : [];
  const lasting = [...reframed, ...held, ...patterned, ...specific, ...kept, ...eachWithin(specific, pinned), ...headed(specific), ...eachWithin(specific, places), ...renamed, ...byText, ...classes, ...byLabel, ...byTile];
  return [...lasting, ...eachWithin([...loose, ...route], pinned), ...headed(loose), ...loose, ...headed(byLabel.filter((name) => !name.under)), ...eachWithin([...byLabel, ...nested], pinned), ...headed([...nested, ...route]), ...route, ...eachWithin([...loose, ...route], places)];
}

/** Targets that match the element and nothing else, the most lasting first. @param {Brief} brief @returns {Target[]} */
function writeTargets(brief) {
  const element = surveyedOrRedrawn(brief.index);
  const root = (brief.list && matchesOf(brief.list).find((item) => lineage(element).includes(item))) ?? document;
  const wanted = brief.all ? listOf(element, brief.count) : brief.by_place ? peersOf(element) : [element];
  const own = namesFor(element, brief.by_words && !brief.by_place, brief.by_address);
  const renamed = brief.old?.css && Object.keys(brief.old).length === 1 && !brief.by_place ? respelled(brief.old.css, element) : [];
  /** @type {Target[]} */
  const targets = brief.record_text === null ? freeTargets(element, brief, root, own, renamed) : inRecordTargets(element, brief, brief.record_text, own, renamed);
  // An id such as `add-trail-mug` holds an input in a form that no template gives.
  const bare = (/** @type {string} */ text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
  const spells = (/** @type {Target | undefined} */ target) =>
    target !== undefined && (brief.values.some((value) => bare(value).length > 2 && bare(target.testid ?? target.css ?? "").includes(bare(value))) || (brief.record_text !== null && /\d$/.test(target.testid ?? /^#.*/.exec(target.css ?? "")?.[0] ?? "")));
  // Most targets share their parts, and each part takes a pass over the page.
  const matchesOnce = remembered((/** @type {string} */ json) => matchesOf(JSON.parse(json), root, !isVisible(element)));
  const matches = (/** @type {Target} */ { within, ...rest }) => {
    const inside = within && new Set(matchesOnce(JSON.stringify(within)));
    const found = matchesOnce(JSON.stringify(rest)).filter((match) => !inside || lineage(parentOf(match)).some((at) => inside.has(at)));
    return found.map((match) => (brief.by_words ? subjectOf(match, isPressable(element) ? "press" : "text") : match));
  };
  const fits = (/** @type {Target} */ target) => {
    const found = spells(target) || spells(target.within) ? [] : matches(target);
    return found.length === wanted.length && found.every((match, place) => match === wanted[place]);
  };
  /** @type {Target[]} */
  const fitting = [];
  for (const target of targets.slice(0, 500)) if (fitting.length < 4 && fits(target)) fitting.push(target);
  if (brief.by_place) return fitting.map((target) => ({ ...target, nth: wanted.indexOf(element) + 1 }));
  // Its words or its label, with its place among the few that share them, say more than a place alone.
  const shared = fitting.length || brief.all ? [] : targets.filter((target) => (isSpecific(target) ?? target.under ?? target.column) && (brief.record_text === null || target.within) && !spells(target)).slice(0, 20);
  const counted = shared.map((target) => ({ target, found: matches(target) })).filter(({ found }) => found.length <= 4 && found.includes(element));
  const numbered = counted.slice(0, 1).map(({ target, found }) => ({ ...target, nth: found.indexOf(element) + 1 }));
  const lastResorts = fitting.length ? [] : brief.record_text === null ? byRoute(element) : inAuthorsWords(element, brief.old);
  return [...fitting, ...numbered, ...[lastResorts.find(fits) ?? []].flat()];
}
