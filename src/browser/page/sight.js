// What a step's target matches, and what stands around it.

/** A press on a button's icon or text is a press on the button. @param {Element} element @param {Kind} kind */
function subjectOf(element, kind) {
  if (kind === "text") return element;
  const control = controlOf(element);
  return kind === "press" ? (lineage(control).slice(0, 4).find(isPressable) ?? element) : control;
}

/** The page's terms, columns and headings, and the labels of the values around an element. @param {Element | null} element */
function surroundings(element) {
  const terms = [...document.querySelectorAll("dt, th, [role=columnheader]")].slice(0, 100).filter(isVisible).map((at) => textOf(at));
  const near = !element || element.closest("td, dd") ? [] : [...(lineage(element).slice(0, 4).at(-1)?.querySelectorAll("*") ?? [])];
  const labels = new Set([...terms, ...near.slice(0, 80).filter((at) => !at.children.length && isVisible(at)).map(captionOf)]);
  const headings = [...document.querySelectorAll(HEADINGS)].slice(0, 100).filter(isVisible);
  return [...[...labels].map((label) => ({ caption: shorten(label, 80) })), ...headings.map((heading) => ({ heading: titleOf(heading) }))];
}

/** Cheaper than its name, and as good for telling namesakes. @param {Element} element */
function quickName(element) {
  return fold(attribute(element, "aria-label") || (isInputButton(element) ? element.value : (element.textContent ?? "")));
}

/** @type {(root: Root) => Map<string, Element[]>} */
const controlsByName = remembered((root) => groupBy(descendants(root).filter((at) => at.matches("a[href], button, input, [role]") && isPressable(at)), quickName));

/** What its markup says that it sends. Empty if that has no number, which could name a record. @param {Element} element */
function payloadOf(element) {
  const form = element.closest("form");
  const sources = [element, ...(form ? [form, ...form.querySelectorAll("[type=hidden]")] : [])];
  const stated = sources.flatMap((at) => [...at.attributes].filter(({ name }) => /^(href|(form)?action|value|onclick|hx-|data-(?!test))/.test(name)));
  const payload = stated.map(({ value }) => value).join(" ");
  return /\d/.test(payload) && (!form || recordOf(element)?.contains(form)) ? payload : "";
}

/** As `describe`, with what takes a look at the rest of the page. @param {Element} element */
function describeAmongOthers(element) {
  const record = recordOf(element);
  const named = isPressable(element) && quickName(element) ? (controlsByName(record ?? document).get(quickName(element)) ?? []) : [];
  const isNamesake = (/** @type {Element} */ other) => other !== element && isVisible(other) && dialogOf(other) === dialogOf(element) && recordOf(other) === record && !(other.hasAttribute("href") && attribute(other, "href") === attribute(element, "href"));
  const [peers, payload] = [peersOf(element), isPressable(element) ? payloadOf(element) : ""];
  const isShared = payload !== "" && peers.slice(0, 3).some((peer) => peer !== element && payloadOf(peer) === payload);
  const isInOthers = isPressable(element) && peers.slice(0, 3).some((peer) => peer !== element && quickName(peer) === quickName(element));
  return { ...describe(element), sends_as_its_peers: isShared, is_in_other_records: isInOthers, place: peers.indexOf(element) + 1, has_later_peers: peers.at(-1) !== element, namesakes: named.slice(0, 20).filter(isNamesake).length };
}

/** The text that shows, with a word for each control that has none. Rust tells from it what is new. */
function shownText() {
  const controls = descendants(document).filter((at) => at.matches("input, select, textarea, button, a[href]") && (at.matches("select, textarea") || !at.textContent?.trim()) && isVisible(at));
  const keys = controls.map((at) => (isInputButton(at) ? at.value : attribute(at, "name") || attribute(at, "placeholder") || attribute(at, "id") || attribute(at, "aria-label")));
  const frames = matchesOf({ css: "iframe" }).map((frame) => /** @type {HTMLIFrameElement} */ (frame).contentDocument?.body?.innerText ?? "");
  return [document.body ? textOf(document.body) : "", ...frames, ...keys].join("\n").slice(0, MOST_VALUE_CHARACTERS * 8);
}

/** Has the page hold what it would send on its sockets, or send again. @param {boolean} isHeld */
function holdFrames(isHeld) {
  dispatchEvent(new Event(isHeld ? "skillwatch:hold" : "skillwatch:release"));
}

function hasHeldFrames() {
  return !dispatchEvent(new Event("skillwatch:held", { cancelable: true }));
}

/**
 * The fields of `ElementSnapshot` in Rust. `list` is the list in whose records a field is looked for.
 * @param {{ target: Target, kind: Kind, list?: Target, depth: "glance" | "close" | "full" }} request
 */
function sight({ target, kind, list, depth }) {
  const found = list ? (someOf(list).map((record) => matchesOf(target, record)).find((matches) => matches.length) ?? []) : someOf(target);
  if (!found.length) throw new NotReady("missing");
  const element = subjectOf(found[0], kind);
  const sighting = { element: depth === "glance" ? describe(element) : describeAmongOthers(element), matches: found.length };
  const items = kind === "text" && depth === "close" ? found.slice(0, 100).map((at) => shorten(textOf(at), 300)) : [];
  if (depth !== "full") return { ...sighting, items, rivals: kind === "text" ? surroundings(element) : [] };
  const wordsOn = remembered((/** @type {Element} */ at) => {
    const said = nameOf(at) || (kind === "press" || (kind === "text" && /^\P{L}*\p{L}{0,3}\P{L}*$/u.test(at.textContent ?? "")) ? textOf(at) : "");
    return shorten(kind === "press" && !/\p{L}/u.test(said) ? attribute(at, "title") || said : said, 200);
  });
  const isLeaf = (/** @type {Element} */ at) => kind !== "text" || [...at.childNodes].some((child) => child instanceof Text && squash(child.data));
  const [matched, holders] = [new Set(found), new Set(found.flatMap(lineage))];
  const isApart = (/** @type {Element} */ at) => !holders.has(at) && !lineage(at).some((outer) => matched.has(outer));
  const others = [];
  for (const at of descendants(document)) {
    if (isOfKind(at, kind) && isLeaf(at) && isApart(at) && isVisible(at) && others.push(at) === 300) break;
  }
  const record = recordOf(element);
  const isTwin = (/** @type {Element} */ at) => (kind === "text" ? patternOf(at) === patternOf(element) : wordsOn(at) === wordsOn(element));
  const twinRecords = others.filter(isTwin).flatMap((twin) => recordOf(twin) ?? []).filter((other) => other !== record && other.parentNode === record?.parentNode);
  const shared = new Set(twinRecords.flatMap(piecesOf));
  const rivals = others.map((at) => ({
    name: wordsOn(at),
    field_name: attribute(at, "name"),
    href: shortAddress(attribute(at, "href")),
    icon: kind === "press" && !wordsOn(at) ? iconOf(at) : "",
    caption: kind === "text" ? shorten(captionOf(at), 80) : "",
    heading: shorten(headingOf(recordOf(at) ?? at), 80),
    is_in_dialog: dialogOf(at) !== undefined,
  }));
  return {
    ...sighting,
    twins: twinRecords.length,
    record_key: sighting.element.record.find((piece) => twinRecords.length && !shared.has(piece) && /\p{L}/u.test(piece) && (kind !== "text" || piece !== sighting.element.text)),
    rivals: [...new Map(rivals.map((rival) => [JSON.stringify(rival), rival])).values()].slice(0, 150),
    options: element instanceof HTMLSelectElement ? [...element.options].slice(0, 300).map(({ label, value }) => [label, value]) : [],
  };
}
