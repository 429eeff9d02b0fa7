// Remembers the messages that came and went, as a toast does, for the checks and reads that come too late for them.
// Content that vanished is no message, nor is what stood in for an answer.

const SAMPLE_MS = 100;
/** So close in time, one thing follows from another. */
const SOON_MS = 300;
const MOST_LINES = 200;
/** More lines than this that go together are content. */
const MOST_IN_A_MESSAGE = 3;
const UNFINISHED = /(…|\.\.\.)$/;
const LIST_ITEM = "li, tr, article + article, article:has(+ article)";
const ALERT = "[role=alert], [role=alertdialog], [aria-live=assertive]";
const NAMED_NOTICE = ["toast", "snack", "flash", "alert", "notif"].map((word) => `[class*=${word} i], [id*=${word} i]`).join();
const MARKED_NOTICE = `${ALERT}, ${NAMED_NOTICE}, [role=status], [aria-live=polite], output, [popover]`;

/**
 * A line of text while it showed. `notice` is the box for messages that it was in. `mayBeTold` if an input came before it, and `floated` if it lay over a page that had none.
 * @typedef {{ line: string, since: number, notice?: Element, isContent: boolean, mayBeTold?: boolean, floated?: boolean, isEarlier?: boolean }} Stay
 * @typedef {Stay & { until: number }} PastStay
 */

function newLookout() {
  return {
    /** The lines that were there before the action. Null if no check needs the text. @type {Set<string> | null} */
    before: null,
    /** The text that notices held before the action. @type {Set<Text>} */
    earlierNotices: new Set(),
    /** @type {Map<string, Stay>} */
    shown: new Map(),
    /** @type {PastStay[]} */
    gone: [],
    /** The last value of each read that could be a message. @type {Map<string, { before?: string, value?: unknown, since: number, until?: number, holder?: Element | null, notice?: Element }>} */
    values: new Map(),
    /** This document came in answer to a write. */
    followsWrite: false,
    timer: 0,
  };
}
let lookout = newLookout();

/** @param {string} text */
function linesOf(text) {
  return new Set(text.split("\n").map(squash).filter(Boolean));
}

/** @param {Element} element */
function isNotice(element) {
  if (element.matches("html, body, main") || (element.textContent ?? "").length > 1000) return false;
  // What floats in a page's own markup is its loading screen.
  return element.matches(MARKED_NOTICE) || (lastInput > 0 && getComputedStyle(element).position === "fixed");
}

function noticeTexts() {
  return [...document.querySelectorAll(MARKED_NOTICE)].filter(isNotice).flatMap(textNodesOf).filter(({ data }) => data.trim());
}

/**
 * Forgets the last action's messages. `carried` are the values of reads that the last document took along.
 * @param {{ wantsText: boolean, followsWrite: boolean, reads: Read[], carried: Record<string, unknown> }} wanted @param {boolean} isNewDocument
 */
function lookOut({ wantsText, followsWrite, reads, carried }, isNewDocument) {
  clearTimeout(lookout.timer);
  lookout = { ...newLookout(), followsWrite };
  if (wantsText) lookout.before = new Set();
  if (wantsText && !isNewDocument && document.body) {
    const lines = linesOf(seenText(document.body));
    const alerts = [...document.querySelectorAll(ALERT)].flatMap((notice) => [...linesOf(textOf(notice))].map((line) => ({ line, notice })));
    for (const alert of alerts) if (lines.delete(alert.line)) lookout.shown.set(alert.line, { ...alert, since: performance.now(), isContent: false, isEarlier: true });
    [lookout.before, lookout.earlierNotices] = [lines, new Set(noticeTexts())];
  }
  for (const read of reads) lookout.values.set(JSON.stringify(read), { since: 0, value: carried[JSON.stringify(read)], before: isNewDocument ? undefined : JSON.stringify(glance(read)?.value) });
  if (wantsText || reads.length) lookout.timer = setTimeout(sample, SAMPLE_MS);
}

/** @param {Read} read */
function glance(read) {
  try {
    if (read.all) return glanceAtNotices(read);
    const element = only(someOf(read).filter(isSeen));
    return { element, value: valuesIn([element], read)[0] };
  } catch {
    return null;
  }
}

/** A list is a message only if it is a few notices. @param {Read} read */
function glanceAtNotices(read) {
  const found = someOf(read);
  const isMarked = (/** @type {Element} */ at) => lineage(at).some((outer) => outer.matches(MARKED_NOTICE) && isNotice(outer));
  if (found.length > MOST_IN_A_MESSAGE || !found.every(isMarked)) return { element: found[0], value: false };
  return found.every(isSeen) ? { element: found[0], value: valuesIn(found, read) } : null;
}

function sample() {
  const began = performance.now();
  if (document.body) noteLines(() => seenText(document.body));
  for (const read of [...lookout.values.keys()].map((key) => JSON.parse(key))) noteValue(read, glance(read));
  // On a large page it must not take the page's own time.
  lookout.timer = setTimeout(sample, Math.max(SAMPLE_MS, (performance.now() - began) * 5));
}

/** @param {() => string} look gives the text that shows */
function noteLines(look) {
  const { before, earlierNotices, shown, gone } = lookout;
  if (!before) return;
  const [now, lines] = [performance.now(), linesOf(look())];
  // A notice that comes again in the same words is a new one.
  const renewed = earlierNotices.size ? noticeTexts().filter((text) => !earlierNotices.has(text)).map(({ data }) => squash(data)) : [];
  for (const line of renewed) if (!before.delete(line) && shown.get(line)?.isEarlier) shown.delete(line);
  const fresh = [...lines].filter((line) => !before.has(line) && !shown.has(line));
  const all = fresh.length ? descendants(document).filter((element) => element.firstChild) : [];
  const notices = all.filter(isNotice).map((notice) => ({ notice, text: squash(textOf(notice)) }));
  const items = fresh.length > MOST_IN_A_MESSAGE ? null : all.filter((at) => at.matches(LIST_ITEM)).map((at) => squash(at.textContent));
  const floats = (/** @type {Element} */ at) => getComputedStyle(at).position === "fixed" && at.clientHeight < innerHeight / 2;
  const floating = lastInput ? "" : squash(all.filter(floats).map((at) => textOf(at)).join(" "));
  for (const line of fresh) {
    const holders = notices.filter(({ text }) => text.includes(line)).map(({ notice }) => notice);
    const notice = holders.find((at) => at.matches(ALERT)) ?? holders[0];
    shown.set(line, { line, since: now, notice, mayBeTold: lastInput > 0 || lookout.followsWrite, floated: floating.includes(line), isContent: !notice && (!lastInput || !items || items.some((text) => text.includes(line))) });
  }
  for (const [line, stay] of shown) if (!lines.has(line) && shown.delete(line)) gone.push({ ...stay, until: now });
  // A clock's figures would crowd the rest out.
  if (gone.length > MOST_LINES) lookout.gone = gone.filter((one, place) => place > gone.length / 2 || weigh(one) !== "nothing").slice(-MOST_LINES);
}

/** @param {Read} read @param {{ element: Element, value: unknown } | null} seen */
function noteValue(read, seen) {
  const [key, now] = [JSON.stringify(read), performance.now()];
  const known = lookout.values.get(key);
  if (!seen?.value) return void (known?.value && (known.until ??= now));
  const text = JSON.stringify(seen.value);
  // What is left of an earlier list is no news.
  if (text === known?.before || (read.all && known?.before) || (!known?.until && text === JSON.stringify(known?.value))) return;
  const isInNotice = lineage(seen.element).some(isNotice);
  const notice = lineage(seen.element).findLast((at) => at.matches(MARKED_NOTICE) && isNotice(at));
  const isMessage = isInNotice || ((lastInput > 0 || lookout.followsWrite) && !seen.element.closest(LIST_ITEM));
  lookout.values.set(key, { before: known?.before, value: isMessage ? seen.value : undefined, since: now, holder: isInNotice ? null : parentOf(seen.element), notice });
}

/** Whether a timer that was set as a text came has taken it away. @param {number} since @param {number} until */
function ranOut(since, until) {
  const isItsEnd = (/** @type {number} */ start, /** @type {number} */ delay) => Math.abs(start - delay - since) < SOON_MS && start <= until && until - start < SOON_MS * 2;
  const timers = pageTasks().filter(({ kind, delay, isLoop, runs }) => kind === "timeout" && !isLoop && delay > SOON_MS * 2 && runs.some(([start]) => isItsEnd(start, delay)));
  // A long one may be a poll's.
  return timers.some(({ delay }) => delay <= RESTLESS_MS || wentByItself(until));
}

/** Whether the answer to the last input came just before. @param {number} since */
function cameWithAnAnswer(since) {
  return lastInput > 0 && answeredFetches().some(({ startTime, responseEnd }) => startTime >= lastInput && responseEnd <= since && since - responseEnd < SOON_MS);
}

/** Whether no answer and no socket's message came just before. @param {number} until */
function wentByItself(until) {
  const messages = pageTasks().flatMap(({ kind, runs }) => (kind === "socket" ? runs.map(([start]) => start) : []));
  return ![...messages, ...answeredFetches().map(({ responseEnd }) => responseEnd)].some((at) => at <= until && until - at < SOON_MS * 2);
}

/** Whether a timer that was set as a text came has made a request, as a debounce does. @param {number} since */
function putOffARequest(since) {
  const runs = pageTasks().flatMap(({ kind, delay, isLoop, runs }) => (kind === "timeout" && !isLoop ? runs.filter(([start]) => Math.abs(start - delay - since) < SOON_MS) : []));
  return answeredFetches().some(({ startTime }) => runs.some(([start, end]) => startTime >= start && startTime < end + RECHECK_MS));
}

/** @param {string} text @param {number} since @param {number} until */
function stoodInForAnAnswer(text, since, until) {
  // It told of an answer, and went in its own time, whatever else the page has fetched meanwhile.
  if (cameWithAnAnswer(since) && ranOut(since, until)) return false;
  const isItsAnswer = (/** @type {PerformanceResourceTiming} */ { startTime, responseEnd }) => startTime <= since && responseEnd > since && responseEnd <= until && until - responseEnd < SOON_MS * 2;
  return UNFINISHED.test(text) || answeredFetches().some(isItsAnswer) || (lastInput > 0 && !cameWithAnAnswer(since) && !wentByItself(until) && putOffARequest(since));
}

/** Whether an answer brought it, and it went with no further news. A state would have ended with some. @param {PastStay} stay */
function wasTheLastWord({ line, since, until }) {
  const isAnswer = lastInput ? cameWithAnAnswer(since) : lookout.followsWrite;
  return isAnswer && line.includes(" ") && until - since > SOON_MS * 2 && wentByItself(until) && !UNFINISHED.test(line);
}

/** A "warning" counts only against a `lacks` check. @param {PastStay} stay @returns {"message" | "warning" | "nothing"} */
function weigh(stay) {
  const { line, since, until, notice, isContent, mayBeTold, floated, isEarlier } = stay;
  if (isEarlier) return until - lastInput > SOON_MS && !stoodInForAnAnswer("", lastInput + SOON_MS, until) ? "warning" : "nothing";
  const isAlert = Boolean(notice?.matches(ALERT));
  if (stoodInForAnAnswer(line, since, until)) return isAlert ? "warning" : "nothing";
  const isThen = (/** @type {number} */ at) => at > since && Math.abs(at - until) <= SOON_MS;
  const isNew = (/** @type {Stay} */ other) => isThen(other.since) && !lookout.gone.some((earlier) => earlier.line === other.line && earlier.since <= since);
  const came = [...lookout.shown.values(), ...lookout.gone].filter(isNew);
  // One word that gives way to others, such as "Loading", names a state.
  if (notice) return !came.some((other) => other.notice === notice) ? "message" : isAlert || line.includes(" ") ? "warning" : "nothing";
  // A clock or a carousel brings as many lines as it takes.
  const lost = lookout.gone.filter((one) => isThen(one.until)).length - came.length;
  if (lost <= 0 || lost > MOST_IN_A_MESSAGE) return !isContent && ranOut(since, until) && wasTheLastWord(stay) ? "warning" : "nothing";
  // Wherever it stood, a sentence that its own timer takes away was told, not listed.
  const wasTold = () => ((mayBeTold || floated) && ranOut(since, until)) || (floated && until - since > RESTLESS_MS / 2 && wentByItself(until));
  return !isContent ? "message" : line.includes(" ") && wasTold() ? "warning" : "nothing";
}

/** The fields of `PastMessages` in Rust. @param {PastStay[]} stays */
function sortOut(stays) {
  const weighed = stays.map((stay) => [stay.line, weigh(stay)]);
  const linesThatAre = (/** @type {string} */ kind) => weighed.filter(([, weight]) => weight === kind).map(([line]) => line);
  return { messages: linesThatAre("message"), warnings: linesThatAre("warning") };
}

/** @param {string} text what the page shows now */
function pastMessages(text) {
  noteLines(() => text);
  return sortOut(lookout.gone);
}

/** What a read would have given while it showed. @param {Read} read */
function pastValue(read) {
  noteValue(read, null);
  const { value, holder, since = 0, until = 0 } = lookout.values.get(JSON.stringify(read)) ?? {};
  const wentWithTheRest = holder && !(holder.isConnected && squash(textOf(holder)));
  const wasContent = holder && !lastInput && !(/\p{L}+ \p{L}/u.test(String(value)) && ranOut(since, until));
  // Rows that an answer takes away were never the result.
  const wasTakenBack = read.all && !wentByItself(until);
  return value && !wentWithTheRest && !wasContent && !wasTakenBack && !stoodInForAnAnswer(String(value), since, until) ? value : undefined;
}

/** Whether it was a notification, which has come and gone since the last action. @param {Target} target */
function hasComeAndGone(target) {
  const { notice } = lookout.values.get(JSON.stringify(target)) ?? {};
  const isReplaced = notice?.isConnected && isVisible(notice) && isSeen(notice) && squash(seenText(notice));
  return Boolean(notice) && !isReplaced && pastValue(target) !== undefined;
}

// A page that shows a message and then moves on takes it along.
/** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  if (!lookout.timer || event.destination.sameDocument) return;
  const until = performance.now();
  const standing = [...lookout.shown.values()].map((stay) => ({ ...stay, until }));
  const past = sortOut([...lookout.gone, ...standing.filter(({ notice, since }) => notice && until - since > SOON_MS)]);
  // A page that loads itself again is asking for news.
  if (event.destination.url !== location.href) past.warnings.push(...standing.filter(wasTheLastWord).map(({ line }) => line));
  const told = [...lookout.values].filter(([, { value, holder, since }]) => value && holder === null && until - since > SOON_MS);
  const values = Object.fromEntries(told.map(([read, { value }]) => [read, value]));
  /** @type {any} */ (window).skillwatchLeaves?.(JSON.stringify([past, values]));
});
