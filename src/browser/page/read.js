// Reads values and lists.

/**
 * @typedef {Target & { attribute?: string, property?: string, as?: "number" }} Field
 * @typedef {Field & { all?: boolean, assert?: boolean, fields?: Record<string, Field> }} Read
 */

const MOST_VALUE_CHARACTERS = 1 << 20;

/** @param {Element} element @param {Field} [field] @param {(element: Element) => string} [textIn] @returns {string | null} */
function valueIn(element, { attribute: name, as } = {}, textIn = textOf) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isField && (name ?? "value") === "value") return element.value;
  if (name !== undefined) return element.getAttribute(name);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  return asDrawn(element, squash(textIn(element)), as === "number");
}

/** @param {Element} element @param {Field} field @param {(element: Element) => string} textIn */
function valueFor(element, field, textIn) {
  if (field.property) return PROPERTIES[field.property](element);
  // A field for numbers writes its value alike in every locale.
  const number = field.as === "number" && !field.attribute && element.matches("input:is([type=number], [type=range])") ? /** @type {HTMLInputElement} */ (element).valueAsNumber : NaN;
  return number % 1 ? number : valueIn(element, field, textIn);
}

/** Those of their parts that are transparent, and of a kind that does not fade in on scrolling. @param {Element[]} found */
async function transparentParts(found) {
  const kinds = [...groupBy(found.flatMap((at) => descendants(at)).filter((at) => at.firstChild && isFadedOut(at)), patternOf).values()];
  const samples = kinds.map((parts) => parts.find(isOffScreen));
  await reachFading(samples.flatMap((part) => part ?? []));
  return new Set(kinds.filter((_, place) => !samples[place] || showsWhenReached.get(samples[place]) === false).flat());
}

/** @param {Element[]} found @param {Read} read @param {Set<Element>} omitted their parts that do not show */
function valuesIn(found, read, omitted = new Set()) {
  const fields = Object.entries(read.fields ?? {});
  const holders = new Set([...omitted].flatMap(lineage));
  // An item that shows nothing is waiting for its turn to fade in.
  const shownText = (/** @type {Element} */ at) => (holders.has(at) && textOf(at, omitted, holders).trim()) || textOf(at);
  const textIn = read.all || read.count_hidden || fields.length ? shownText : seenText;
  const valueOf = (/** @type {Element} */ element) => {
    if (!fields.length) return valueFor(element, read, textIn);
    const record = fields.map(([name, field]) => {
      const isText = field.attribute === undefined && !field.property && !field.count_hidden;
      const matches = matchesOf(field, element).filter((at) => read.all || !isText || isControl(at) || !lineage(at).some((outer) => omitted.has(outer)));
      if (!matches.length) return [name, null];
      return [name, valueFor(only(matches), field, textIn)];
    });
    return Object.fromEntries(record);
  };
  const values = withAllRendered(found.flatMap((element) => [...lineage(element), ...descendants(element)]), () => found.map(valueOf));
  // One record may lack a field. If all of several do, it is the page that has changed.
  const lost = fields.find(([name]) => values.length > 1 && values.every((record) => record[name] === null));
  if (lost) throw new NotReady("missing_field", lost[0]);
  if (!read.assert && values.every((value) => value === null)) throw new NotReady("missing_field", read.attribute);
  if (JSON.stringify(values).length > MOST_VALUE_CHARACTERS) throw new NotReady("bad_value", "it is larger than the limit of 1 MB");
  return values;
}

/** The fields of `Item` in Rust. @param {Read} read */
async function readItems(read) {
  const needsSeeing = read.attribute === undefined && !read.count_hidden && !["checked", "url", "title"].includes(read.property ?? "");
  if (read.all) {
    const past = lookout.values.get(JSON.stringify(read))?.value && !matchesOf(read).some(isSeen) && pastValue(read);
    if (Array.isArray(past)) return past.map((value) => ({ value, depth: 0 }));
    const found = someOf(read);
    // Some may be waiting for their turn to fade in, but not all. An assertion counts them all the same.
    if (needsSeeing && !read.assert && !found.some(isSeen) && !(await seenAmong(found)).length) throw new NotReady("hidden");
    const omitted = needsSeeing && !read.assert ? await transparentParts(found) : undefined;
    const scrolled = paneOf(found[0])?.scrollTop ?? 0;
    return valuesIn(found, read, omitted).map((value, place) => ({ value, depth: Math.round(found[place].getBoundingClientRect().top + scrolled) }));
  }
  try {
    const element = only(needsSeeing ? await someSeen(read) : someOf(read));
    if (needsSeeing && !read.fields) await reachFading(descendants(element).filter((at) => at.firstChild));
    const [value] = valuesIn([element], read, needsSeeing && read.fields ? await transparentParts([element]) : undefined);
    noteValue(read, { element, value });
    lookout.timer ||= setTimeout(sample, SAMPLE_MS);
    return [{ value: value || (mayBeBlank(read) ? value : (pastValue(read) ?? value)), depth: 0 }];
  } catch (error) {
    const past = error instanceof NotReady && ["missing", "hidden"].includes(error.kind) && !(read.assert && (read.property ?? read.count_hidden)) && pastValue(read);
    if (!past) throw error;
    return [{ value: past, depth: 0 }];
  }
}

/** A field that has been emptied is empty. @param {Read} read */
function mayBeBlank(read) {
  return read.attribute !== undefined || read.property !== undefined || matchesOf(read).some(isControl);
}

/** Whether the control that was last pressed has gone. One that is only disabled or renamed may be stuck. */
function hasWithdrawnChosen() {
  return !chosen.isConnected || !isVisible(chosen);
}

/**
 * Whether there is a further page. If the control is gone but something else offers one, this is
 * not the last page.
 * @param {{ target: Target, isFirst: boolean }} request
 */
function hasNextPage({ target, isFirst }) {
  const isLive = (/** @type {Element} */ control) => !isDisabled(control) && !control.closest(".disabled, a:not([href], [onclick], [role])");
  const found = matchesOf(target);
  if (found.length) return found.some(isLive);
  const here = new URL(location.href);
  const placeOf = (/** @type {URL} */ url) => [
    Number(/[?&/](?:page|p|pg)[=/](\d+)/.exec(url.pathname + url.search)?.[1] ?? 1),
    Number(/[?&](?:offset|start|skip)=(\d+)/.exec(url.search)?.[1] ?? 0),
  ];
  const isFurther = (/** @type {URL} */ url) => placeOf(url).some((place, index) => place > placeOf(here)[index]);
  const pager = ":is([class*=pagina i], [class*=pager i], [class*=paging i], [id*=pagina i], [id*=pager i], nav[aria-label*=pag i]):not(html, body, main)";
  const notOnward = /\d|[‹«←<]|\b(prev|previous|back|first|last|newer|all|go|size|rows|per)\b/i;
  const onward = /^(next|older|more|(load|show|see|view) more|forward|onward|weiter|nächste|suivante?|siguiente|avanti|próxim[ao]|volgende)\b|^[›»→>]$|\S [›»→]$/i;
  const offer = descendants(document).find((control) => {
    if (!control.matches("a[href], button, [role=button]") || !isVisible(control) || !isLive(control)) return false;
    if (control instanceof HTMLAnchorElement && control.origin === here.origin && isFurther(new URL(control.href))) return true;
    // On a first page there is nowhere to go but on, whatever the control is called.
    if (isFirst && control.closest(pager) && !notOnward.test(nameOf(control))) return true;
    const isInPager = control.closest("nav, [class*=pag i], [id*=pag i]") || squash(nameOf(control)).split(" ").length <= 2;
    return control.matches("[rel~=next]") || Boolean(isInPager && onward.test(nameOf(control)));
  });
  if (offer) throw new NotReady("replaced", summarize(offer));
  return false;
}
