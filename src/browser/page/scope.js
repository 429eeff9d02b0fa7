// What a heading, a label or a column's header stands for: the `under` and `column` of a target.

/** @param {string} text */
function bareLabel(text) {
  return fold(text).replace(/[\s:*：]+$/, "");
}

/** @param {Element} element */
function headingLevel(element) {
  const stated = element.matches("[role=heading]") ? attribute(element, "aria-level") || "2" : undefined;
  return Number(stated ?? /^h([1-6])$/.exec(element.localName)?.[1] ?? 0);
}

/** The parts of the page that one heading, label or term introduces. @param {Element} label @returns {Element[]} */
function introducedBy(label) {
  const control = label.closest("label")?.control;
  if (control) return [control];
  const panel = label.closest("[role=tab], [aria-expanded]");
  if (panel && referenced(panel, "aria-controls").length) return referenced(panel, "aria-controls");
  const level = lineage(label).slice(0, 3).map(headingLevel).find(Boolean) ?? 0;
  // A heading often shares its bar with a button or a count.
  const holdsMore = (/** @type {Element} */ at) => piecesOf(at).length > piecesOf(label).length || at.querySelector("input, select, textarea");
  let head = label;
  for (let up = parentOf(head); up && (!holdsMore(up) || (level && up.matches("header, [class*=head i]") && up.nextElementSibling)); up = parentOf(head)) head = up;
  const own = JSON.stringify([patternOf(head), patternOf(label)]);
  const beginsAnother = (/** @type {Element} */ at) =>
    level ? [at, ...at.querySelectorAll(HEADINGS)].some((inner) => headingLevel(inner) && headingLevel(inner) <= level) : head.matches("dt, th") ? at.localName === head.localName : own === JSON.stringify([patternOf(at), patternOf(at)]);
  const following = [];
  for (let at = head.nextElementSibling; at && !(following.length && !level && beginsAnother(at)) && !(level && beginsAnother(at)); at = at.nextElementSibling) following.push(at);
  // A figure may stand above its label.
  return following.length || level ? following : earlierSiblings(head, 1);
}

/** @type {(text: string) => Set<Element>} */
const scopeUnder = remembered((text) => {
  const [wanted, all] = [bareLabel(text), descendants(document)];
  const mayHold = (/** @type {Element} */ at) => textLengthOf(at) >= wanted.length && textLengthOf(at) <= wanted.length + 40 && fold(at.textContent ?? "").includes(wanted.split(" ")[0]);
  const labels = all.filter((at) => mayHold(at) && isVisible(at) && bareLabel(renderedText(at)) === wanted);
  const outer = new Set(labels.flatMap((at) => lineage(parentOf(at))));
  const named = all.filter((at) => bareLabel(attribute(at, "aria-label") || attribute(at, "data-label")) === wanted);
  return new Set([...labels.filter((at) => !outer.has(at)).flatMap(introducedBy), ...named]);
});

/** @param {Element} element @param {string} text */
function isUnder(element, text) {
  return lineage(element).some((at) => scopeUnder(text).has(at));
}

const CELLS = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";

/** Each of a row's cells, once for each column that it spans. @type {(row: Element) => Element[]} */
const columnsOf = remembered((row) => [...row.children].filter((at) => at.matches(CELLS)).flatMap((cell) => Array(Math.min(Number(attribute(cell, "colspan")) || 1, 100)).fill(cell)));

/** Whether its plain cells are all bold words, unlike those of the row below. @param {Element} row */
function isBoldFirstRow(row) {
  const isBold = (/** @type {Element} */ at) => textNodesOf(at).every((text) => !text.data.trim() || Number(getComputedStyle(parentOf(text) ?? at).fontWeight) >= 600);
  const next = row.nextElementSibling;
  return row instanceof HTMLTableRowElement && row.rowIndex === 0 && row.cells.length > 1 && !/\d/.test(row.textContent ?? "") && next !== null && isBold(row) && !isBold(next);
}

/** The header right above a cell, where cells that span rows make counting fail. @param {Element} cell @param {Element} head the last row of headers */
function headerOver(cell, head) {
  const own = cell.getBoundingClientRect();
  const isOver = (/** @type {DOMRect} */ { left, right }) => right > left && Math.abs(left - own.left) < 2 && Math.abs(right - own.right) < 2;
  return [head, head.previousElementSibling ?? []].flat().flatMap(columnsOf).find((at) => isOver(at.getBoundingClientRect()));
}

/** The last of the rows at its top that have only headers. @type {(table: Element) => Element | undefined} */
const headerRowOf = remembered((table) => {
  const isHeader = (/** @type {Element} */ row) => row.parentElement?.matches("thead") || columnsOf(row).every((cell) => cell.matches("th, [role=columnheader], :empty")) || isBoldFirstRow(row);
  const head = table instanceof HTMLTableElement && table.tHead?.rows.length ? table.tHead : table;
  const top = [...head.querySelectorAll("tr, [role=row]")].slice(0, 4);
  const end = top.findIndex((row) => !isHeader(row));
  const worded = top.slice(0, end < 0 ? undefined : end).filter((row) => squash(renderedText(row)));
  // One cell across the table names a group of rows.
  return worded.findLast((row) => row.childElementCount > 1) ?? worded.at(-1);
});

/** The headers' own table, where they stay put while the rows scroll. @type {(table: Element) => Element | undefined} */
const headerRowAbove = remembered((table) => {
  const before = lineage(table).slice(0, 4).find((at) => at.previousElementSibling)?.previousElementSibling;
  const other = before?.matches("table") ? before : before?.querySelector("table");
  const head = other ? headerRowOf(other) : undefined;
  return head && !other?.querySelector("tbody td") ? head : undefined;
});

/** Whether it is a table of facts, in which rows of labels and rows of values take turns. @type {(table: Element) => boolean} */
const hasLabelRows = remembered((table) => {
  const rows = table instanceof HTMLTableElement && !table.tHead ? [...table.rows] : [];
  return rows.length > 2 && rows.every((row, place) => row.cells.length > 1 && [...row.cells].every((cell) => cell.localName === (place % 2 ? "td" : "th")));
});

/** The row of words over a list of plain boxes that are laid out as a table. @type {(list: Element) => Element[]} */
const drawnHeadersOf = remembered((list) => {
  // A heading may stand before the rows, and a pager after them.
  const isLikeTheLast = (/** @type {Element} */ at) => at.childElementCount > 1 && at.childElementCount === at.previousElementSibling?.childElementCount;
  const row = [...list.children].slice(-3).findLast(isLikeTheLast) ?? list.lastElementChild;
  const lefts = (/** @type {Element} */ at) => [...at.children].map((cell) => Math.round(cell.getBoundingClientRect().left));
  const columns = row && row.childElementCount > 1 ? lefts(row) : [];
  if (!row || !columns.length || new Set(columns).size < columns.length) return [];
  const isHeader = (/** @type {Element | null} */ at) =>
    at && at.className !== row.className && at.childElementCount === columns.length && !/\d/.test(at.textContent ?? "") && lefts(at).every((left, place) => Math.abs(left - columns[place]) < 20);
  const top = [...list.children].slice(0, 4);
  const firstRow = top.findIndex((at) => at.className === row.className);
  return [...([...top.slice(0, firstRow < 0 ? undefined : firstRow), list.previousElementSibling].find(isHeader)?.children ?? [])];
});

/** As `columnOf`, for a cell that has no table's markup. @param {Element} cell */
function drawnColumnOf(cell) {
  const row = cell.parentElement;
  const headers = row?.parentElement && row.childElementCount > 1 ? drawnHeadersOf(row.parentElement) : [];
  return headers.length === row?.childElementCount && !headers.includes(cell) ? headerText(headers[[...row.children].indexOf(cell)]) : "";
}

/** An arrow says only how it is sorted. @param {Element} header */
function headerText(header) {
  return squash(renderedText(header).replace(/[▲▼△▽▴▾↑↓↕⇅]/g, ""));
}

/** The header of the column that it is in, or nothing. @param {Element} element */
function columnOf(element) {
  const cell = element.closest(CELLS);
  const [row, table] = [cell?.parentElement, cell?.closest("table, [role=table], [role=grid], [role=treegrid]")];
  const head = table && (hasLabelRows(table) ? row?.previousElementSibling : (headerRowOf(table) ?? headerRowAbove(table)));
  if (!cell || !row || !head || row === head || (hasLabelRows(table) && cell.matches("th")) || row.closest("thead, tfoot")) return "";
  // A row may end in a hidden cell that its script keeps an id in.
  const isAligned = columnsOf(row).length === columnsOf(head).length;
  const [cells, headers] = [row, head].map((at) => columnsOf(at).filter((own) => isAligned || getComputedStyle(own).display !== "none"));
  const header = cells.length === headers.length ? headers[cells.indexOf(cell)] : headerOver(cell, head);
  return header ? headerText(header) : "";
}
