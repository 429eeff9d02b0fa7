// Puts into a figure's text what only its layout says: raised cents, a drawn sign, and where it ends.

/** Text that is drawn in one style, without a break. @typedef {{ text: string, holder: Element, first: DOMRect, last: DOMRect }} Run */

/** @param {Element} element @returns {Run[]} */
function runsOf(element) {
  return textNodesOf(element).map(runFrom).filter((run) => run.length).flatMap((run) => {
    const range = document.createRange();
    range.setStartBefore(run[0]);
    range.setEndAfter(run[run.length - 1]);
    const [text, holder, boxes] = [String(range), parentOf(run[0]), [...range.getClientRects()].filter(({ width }) => width > 0)];
    return text.trim() && holder && boxes.length ? { text, holder, first: boxes[0], last: boxes[boxes.length - 1] } : [];
  });
}

/** How far the second begins after the first. Infinite if it is on another line. @param {Run} before @param {Run} after */
function gapBetween({ last }, { first }) {
  return first.top < last.bottom && first.bottom > last.top ? first.left - last.right : Infinity;
}

/** Writes the digits that are drawn raised or small after a figure, as cents are, as superscripts, and a link to a footnote in brackets. @param {Run[]} runs @param {string} text */
function withRaisedDigits(runs, text) {
  return runs.reduce((written, run, place) => {
    const [, point, digits, unit] = /^\s*\p{Sc}?\s*([.,]?)(\d+)\s*\p{Sc}?\s*(?:$|\*|\/\D|(\p{L}))/u.exec(run.text) ?? [];
    const figure = digits && runs.slice(Math.max(0, place - 2), place).findLast((it) => !/^[\s.,\p{Sc}]*$/u.test(it.text));
    const [, whole] = (figure && /(\d+)[\s.,\p{Sc}]*$/u.exec(figure.text)) || [];
    if (!figure || !whole) return written;
    const [large, small, gap] = [figure.last, run.first, gapBetween(figure, run)];
    const isAgainstIt = !/\s$/.test(figure.text) && !/^\s/.test(run.text) && gap < (/\p{Sc}/u.test(text) ? Math.max(2, large.height / 8) : 2);
    const isRaised = large.bottom - small.bottom > large.height / 4 || (small.height < large.height * 0.9 && isAgainstIt);
    const isCents = point && digits.length === 2 && gap < 2;
    if (gap >= large.height || !(isRaised || isCents) || (unit && !isAgainstIt)) return written;
    const link = run.holder.closest("a[href]");
    if (link && !link.contains(figure.holder)) return written.replace(new RegExp(`(${whole}\\s*\\p{Sc}?)\\s*${digits}(?!\\d)`, "u"), `$1[${digits}]`);
    return written.replace(new RegExp(`(${whole})\\s*(\\p{Sc}?)\\s*${digits}(?!\\d)`, "u"), `$1$2${asRaised(digits)}`).replace(new RegExp(`(${whole})\\s*([.,])\\s*${digits}(?!\\d)`), `$1$2${digits}`);
  }, text);
}

/** A raised dash stands for no cents, and is no minus. @param {Run[]} runs @param {string} text */
function withoutRaisedDash(runs, text) {
  const isRaised = (/** @type {Run} */ { text, first }, /** @type {number} */ place) => place > 0 && /^[-–]$/.test(text.trim()) && runs[place - 1].last.bottom - first.bottom > runs[place - 1].last.height / 4;
  return runs.some(isRaised) ? text.replace(/(?<=\d)[-–](?!\S)/, "") : text;
}

/** Adds the cents that a style draws after a whole amount. @param {Element} element @param {string} text */
function withDrawnCents(element, text) {
  const last = /\p{Sc}\s?\d+([.,]\d{2,3})*(?<![.,]\d\d)$/u.test(text) ? textNodesOf(element).findLast(({ data }) => data.trim()) : undefined;
  const line = last ? lineage(parentOf(last)) : [];
  // With a background of its own, it is a badge.
  const isPlain = (/** @type {CSSStyleDeclaration} */ style) => style.display !== "none" && style.visibility === "visible" && style.opacity !== "0" && style.backgroundColor === "rgba(0, 0, 0, 0)" && style.backgroundImage === "none";
  const styles = line.slice(0, line.indexOf(element) + 1).map((at) => getComputedStyle(at, "::after"));
  const drawn = styles.filter(isPlain).map(({ content }) => /^"([.,]?)(\d\d)"$/.exec(content));
  const [, point, cents = ""] = drawn.find(Boolean) ?? [];
  return text + (point ? point + cents : asRaised(cents));
}

/** @param {string} digits */
function asRaised(digits) {
  return digits.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
}

/** What has to stand between two runs that would read as one number, or as a word and a dash. @param {Run} before @param {Run} after @param {boolean} isNumber */
function breakBetween(before, after, isNumber) {
  const [joint, gap] = [`${squash(before.text)}\n${squash(after.text)}`, gapBetween(before, after)];
  if (gap < 2) return "";
  if (/\p{L}\n[-−]\p{Sc}?\d/u.test(joint)) return " ";
  // In a box of its own, a dash separates nothing.
  if (isNumber && gap > before.last.height && gap < Infinity && /\p{L}\n[-−–] \p{Sc}?\d/u.test(joint)) return ": ";
  const styleOf = (/** @type {Run} */ { holder }) => ["font-size", "font-weight", "color", "text-decoration-line"].map((name) => getComputedStyle(holder).getPropertyValue(name)).join();
  // A counter may draw each digit, or each group of three, in a box of its own.
  const isGroup = /\n\d{3}(?!\d)/.test(joint) && gap < before.last.height / 3;
  const isOneFigure = () => styleOf(before) === styleOf(after) && (joint.length === 3 || isGroup || (gap < Infinity && !/[\p{L}%]/u.test(after.text)));
  // In a number, a space may only part the thousands.
  return /\d\n\d/.test(joint) && !isOneFigure() ? (isNumber ? "; " : " ") : "";
}

/** @param {Run[]} runs @param {string} text @param {boolean} isNumber */
function withBreaks(runs, text, isNumber) {
  return runs.slice(1).reduce((written, after, place) => {
    const between = breakBetween(runs[place], after, isNumber);
    const [end, start] = [runs[place], after].map((run) => squash(run.text).toLowerCase());
    const space = between ? [" ", ""].find((it) => written.toLowerCase().includes(end + it + start)) : undefined;
    if (space === undefined) return written;
    const at = written.toLowerCase().indexOf(end + space + start) + end.length;
    return written.slice(0, at) + between + written.slice(at + space.length);
  }, text);
}

/** The sign that a style draws right against an element's text. @param {Element} element @param {string} part */
function drawnSign(element, part) {
  const { content, display, visibility, margin, padding } = getComputedStyle(element, part);
  const isAgainstIt = display === "inline" && visibility === "visible" && margin === "0px" && padding === "0px";
  return (isAgainstIt && /^"([-−–()]\p{Sc}?)"$/u.exec(content)?.[1]) || "";
}

/** Adds the minus or the brackets that a style draws at an amount. @param {Element} element @param {string} text */
function withDrawnSign(element, text) {
  const isAmount = text.length < 80 && /\p{Sc}\s?\d|\d\s?\p{Sc}|\d[.,]\d\d?\b/u.test(text);
  const figure = isAmount ? textNodesOf(element).find(({ data }) => /\d/.test(data)) : undefined;
  const line = figure ? lineage(parentOf(figure)) : [];
  return line.slice(0, line.indexOf(element) + 1).reduce((written, at) => {
    const [before, after] = [drawnSign(at, "::before"), drawnSign(at, "::after")];
    const own = before || after ? squash(textOf(at)) : "";
    // A dash may also be a bullet, or stand between the ends of a range.
    const isInRange = getComputedStyle(at).display === "inline" && /\d/.test((before ? at.previousSibling : at.nextSibling)?.textContent ?? "");
    return own && !/\p{L}{4}/u.test(own) && !at.matches("li") && !isInRange ? written.replace(own, () => before + own + after) : written;
  }, text);
}

/** @param {Element} element @param {string} text its own @param {boolean} isNumber whether it is read as one */
function asDrawn(element, text, isNumber) {
  const signed = withDrawnSign(element, withDrawnCents(element, text));
  if (!element.firstElementChild || !/\d[\s.,\p{Sc}]*\d|[-−–] ?\p{Sc}?\d|\d[-–]/u.test(text)) return signed;
  const runs = runsOf(element);
  return withBreaks(runs, withRaisedDigits(runs, withoutRaisedDash(runs, signed)), isNumber);
}
