// Finds the options of a list that the page draws itself, and sees whether it took one.

const CLOSING_MS = 800;
const SEARCH_FIELD = "input:is([type=search], [type=text], :not([type])):read-write";

/** The list, how it and the page were before an option was picked, and the fields and lists that showed then. @type {{ list: Element, state: string, shown: Element[] } | undefined} */
let lastPick;

/**
 * The text that says what has been chosen: not that of the popup, which may still be closing, nor
 * what a screen reader is told of the press.
 * @param {Element} root @param {Element} [popup]
 */
function textBeside(root, popup) {
  const spoken = [...root.querySelectorAll("[aria-live], [role=log], [role=status]")].filter((at) => at.getBoundingClientRect().width <= 1);
  const omitted = new Set([...spoken, ...(popup ? [popup] : [])]);
  return textOf(root, omitted, new Set([root, ...[...omitted].flatMap(lineage)]));
}

/** @param {Element} list @param {Element} [popup] */
function stateAround(list, popup) {
  const values = descendants(document).flatMap((at) => (at instanceof HTMLInputElement && !popup?.contains(at) && at.value) || []);
  const theme = [...document.documentElement.attributes].map(({ value }) => value);
  const withoutClocks = textBeside(document.body, popup).replace(/\d+(:\d\d)+|\s/g, "");
  return JSON.stringify([list.innerHTML, values, theme, location.href, document.title, withoutClocks]);
}

function beginPick() {
  lastPick = { list: chosen, state: stateAround(chosen), shown: [...document.querySelectorAll(`${SEARCH_FIELD}, [role=listbox]`)].filter(isVisible) };
}

/** A list may show an option in short, or as a picture, so only one that has changed nothing fails. @param {string} value */
async function expectPicked(value) {
  const list = lastPick?.list;
  if (!list?.isConnected) return;
  if (list instanceof HTMLInputElement) watchLeaving(list, { value, before: "", isPicked: true });
  const floats = (/** @type {Element} */ at) => !at.contains(list) && /absolute|fixed/.test(getComputedStyle(at).position);
  const popup = lineage(chosen).findLast(floats);
  if (stateAround(list, popup) !== lastPick?.state) return;
  const boxes = lineage(list).slice(0, 4).filter((at) => at === list || !at.matches("html, body, main, form"));
  const [shown, wanted] = [fold(valueIn(list) ?? ""), fold(value)];
  if (shown && ` ${wanted}`.includes(` ${shown}`)) return;
  if (boxes.some((at) => fold(valueIn(at, undefined, (box) => textBeside(box, popup)) ?? "").includes(wanted))) return;
  if (descendants(document).some((at) => at.matches("[role=option][aria-selected=true]") && fold(markupText(at)) === wanted)) return;
  // A list for several choices stays open, and shows them in its own way.
  for (const end = performance.now() + CLOSING_MS; popup && isVisible(popup) && isSeen(popup); await nextFrame()) if (performance.now() > end) return;
  throw new NotReady("bad_value", "the list did not take the option");
}

/** What the chosen list names as the holder of its options. */
function optionsOfChosen() {
  const control = controlOf(lastPick?.list.isConnected ? lastPick.list : chosen);
  const options = document.getElementById(attribute(control, "aria-controls") || attribute(control, "aria-owns"));
  const holder = options?.parentElement;
  return { options, popup: holder && holder !== document.body && !holder.contains(control) ? holder : null };
}

/** Whether one field has come up beside the options, to search them. It gets the focus. */
function focusSearchField() {
  const earlier = lastPick?.shown ?? [];
  const isBesideOptions = (/** @type {Element} */ field) => lineage(field).slice(1, 4).some((box) => !box.matches("html, body") && box.querySelector("[role=listbox]"));
  const fields = [...document.querySelectorAll(SEARCH_FIELD)].filter((at) => isVisible(at) && !earlier.includes(at) && isBesideOptions(at));
  if (fields.length === 1) /** @type {HTMLElement} */ (fields[0]).focus();
  return fields.length === 1;
}

/** Selectors for the holder of the chosen list's options and for its popup, and whether the list can be typed into. */
function popupOfChosen() {
  const [control, { options, popup }] = [controlOf(chosen), optionsOfChosen()];
  const holder = options && `#${CSS.escape(options.id)}`;
  return [holder, popup && `:has(> ${holder})`, takesText(control) && !control.matches("[readonly]")];
}

/** Not the marked letters of a longer option, another option's second line, or a row of another list. @param {Target} target */
async function expectWholeRow(target) {
  const row = only(await someSeen(target));
  const [option, list, text] = [row.closest("[role=option]"), row.closest("[role=listbox]"), squash(textOf(row))];
  const lines = [...linesOf(textOf(option ?? row.parentElement ?? row))];
  const isAnothers = list && list !== optionsOfChosen().options && lastPick?.shown.includes(list);
  if (isAnothers || !(option ? lines[0] === text : lines.includes(text))) throw new NotReady("missing");
}

/** For a list that draws only the options in view. False if it cannot go further. @param {boolean} toTop */
async function scrollOptions(toTop) {
  const { options, popup } = optionsOfChosen();
  const root = popup ?? options;
  const hasMore = (/** @type {Element} */ at) => at.clientHeight > 0 && at.scrollHeight > at.clientHeight * 1.5 && getComputedStyle(at).overflowY !== "visible";
  const pane = root && [root, ...descendants(root)].find(hasMore);
  if (!pane) return false;
  const before = pane.scrollTop;
  pane.scrollTo({ top: toTop ? 0 : before + pane.clientHeight * 0.8, behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return toTop || pane.scrollTop > before;
}
