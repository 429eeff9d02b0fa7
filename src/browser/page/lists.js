// Tells the records of a list from how the page is built: rows, items, cards and tiles.

/** Equal for the items of one list. @type {(element: Element) => string} */
const patternOf = remembered((element) => {
  const classes = [...element.classList].filter((name) => !/\d$|^(active|selected|odd|even|first|last)$/.test(name));
  return element.matches("tr, li") ? element.localName : `${element.localName}.${classes[0] ?? ""}`;
});

/** @type {(element: Element) => string} */
const buildOf = remembered((element) => patternOf(element) + (element.className ? "" : [...element.children].map((child) => child.localName).join()));

/** Its children, by how they are built. @type {(parent: ParentNode) => Map<string, Element[]>} */
const childrenByBuild = remembered((parent) => groupBy([...parent.children], buildOf));

/** The first few that are built as it is, itself perhaps among them. @param {Element} element */
function builtAlike(element) {
  return (element.parentNode && childrenByBuild(element.parentNode).get(buildOf(element))?.slice(0, 3)) ?? [];
}

/** @param {Element} element */
function isRepeated(element) {
  return builtAlike(element).length > 1;
}

/** Whether its markup, or its being one of several, makes it look like the record of `part`. @param {Element} box @param {Element} part */
function looksLikeRecord(box, part) {
  if (box.matches("html, body, main, ul, ol, td, th, tbody, thead, table, section, fieldset, dl, [role=cell], [role=gridcell], [role=tabpanel]")) return false;
  if (box.matches("tr, li, article, [role=row], [role=listitem], [role=article]") || /(^|[-_ ])(card|row|tile|item|result)($|[-_ ])/i.test(attribute(box, "class"))) return true;
  const isWrappedTile = () => piecesOf(box).length <= 4 && lineage(box).slice(1, 3).some((outer) => piecesOf(outer).length === piecesOf(box).length && isRepeated(outer));
  return box.children.length > 1 && (isRepeated(box) || (!isPressable(part) && isWrappedTile()));
}

/** A table may also lay out a whole page. @param {Element} box */
function isRowOfData(box) {
  const table = box.matches("tr, [role=row]") && !box.querySelector("tr, [role=row], h1") ? box.closest("table, [role=table], [role=grid], [role=treegrid]") : null;
  return table !== null && (isRepeated(box) || headerRowOf(table) !== undefined || box.childElementCount > 5);
}

/** What may be its record, and says more than it does. The innermost first. @param {Element} part */
function recordsAround(part) {
  const mostPieces = (/** @type {Element} */ box) => (isRowOfData(box) ? 200 : 30);
  const holdsMore = (/** @type {Element} */ box) => piecesOf(box).length > piecesOf(part).length && piecesOf(box).length <= mostPieces(box);
  const isToolbar = (/** @type {Element} */ box) => isPressable(part) && !box.matches("tr, article") && piecesOf(box).length <= descendants(box).filter(isPressable).flatMap(piecesOf).length;
  return lineage(part).slice(1, 8).filter((box) => looksLikeRecord(box, part) && holdsMore(box) && !box.closest("[role=menu]") && !isToolbar(box));
}

/** A card's footer may look like a record. The card is what the list repeats, each time with such a control. @param {Element} control @param {Element[]} boxes */
function cardOfControl(control, boxes) {
  if (boxes[0].matches("tr, li, article, [role=row]")) return undefined;
  const holdsOneLikeIt = (/** @type {Element} */ box) => descendants(box).filter((own) => own.localName === control.localName && quickName(own) === quickName(control)).length === 1;
  return boxes.find((box) => {
    const cell = box.parentElement?.childElementCount === 1 ? box.parentElement : box;
    return holdsOneLikeIt(box) && builtAlike(cell).some((peer) => peer !== cell && holdsOneLikeIt(peer));
  });
}

/** A line of a label and a value, which the other cards have too, is a part of its card. @param {Element[]} boxes */
function cardOfLine([line, ...around]) {
  const sharesLabel = (/** @type {Element} */ card) => builtAlike(card).some((peer) => peer !== card && piecesOf(peer).includes(piecesOf(line)[0]));
  return piecesOf(line).length === 2 ? around.find(sharesLabel) : undefined;
}

/** The row, item or card that it belongs to. @type {(element: Element) => Element | null} */
const recordOf = remembered((element) => {
  if (isRepeated(element) && element.matches(isPressable(element) ? "tr, [role=row]" : "tr, li")) return element;
  const boxes = recordsAround(element);
  if (boxes.length > 1) return (isPressable(element) ? cardOfControl(element, boxes) : cardOfLine(boxes)) ?? boxes[0];
  const isAllOfIt = (/** @type {Element} */ box) => !isPressable(element) && looksLikeRecord(box, element) && piecesOf(box).length === piecesOf(element).length;
  return boxes[0] ?? lineage(element).slice(0, 3).find(isAllOfIt) ?? null;
});
