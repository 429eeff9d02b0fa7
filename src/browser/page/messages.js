// Remembers what came and went by itself, as a toast does, for the checks and reads that come too late for it.
// What stood in for an answer, or gave way to other text, was no message.

const SAMPLE_MS = 100;
/** So close in time, one thing follows from another. */
const SOON_MS = 300;
const MOST_MESSAGES = 200;

/** @typedef {{ since: number, isAlert: boolean }} Stay */

function newLookout() {
  return {
    /** The lines that were there before the step. Null if no check needs the text. @type {Set<string> | null} */
    before: null,
    /** @type {Map<string, Stay>} */
    shown: new Map(),
    /** @type {(Stay & { line: string, until: number })[]} */
    gone: [],
    /** The last value of each read that was not blank. @type {Map<string, { before?: string, value?: unknown, since: number, until?: number }>} */
    values: new Map(),
    timer: 0,
  };
}
let lookout = newLookout();

function seenLines() {
  return new Set(document.body ? seenText(document.body).split("\n").map(squash).filter(Boolean) : []);
}

/** Forgets the last step's messages. @param {{ wantsText: boolean, reads: Read[] }} wanted @param {boolean} isNewDocument */
function lookOut({ wantsText, reads }, isNewDocument) {
  clearTimeout(lookout.timer);
  lookout = newLookout();
  if (wantsText) lookout.before = isNewDocument ? new Set() : seenLines();
  for (const read of reads) lookout.values.set(JSON.stringify(read), { since: 0, before: isNewDocument ? undefined : JSON.stringify(glance(read)) });
  if (wantsText || reads.length) lookout.timer = setTimeout(sample, SAMPLE_MS);
}

/** @param {Read} read */
function glance(read) {
  try {
    return valuesIn([only(someOf(read).filter(isSeen))], read)[0];
  } catch {
    return null;
  }
}

function sample() {
  const began = performance.now();
  if (lookout.before) noteLines(lookout.before, seenLines());
  for (const read of [...lookout.values.keys()].map((key) => JSON.parse(key))) noteValue(read, glance(read));
  // On a large page it must not take the page's own time.
  lookout.timer = setTimeout(sample, Math.max(SAMPLE_MS, (performance.now() - began) * 5));
}

/** @param {Set<string>} before @param {Set<string>} lines */
function noteLines(before, lines) {
  const [now, { shown, gone }] = [performance.now(), lookout];
  const alerts = squash([...document.querySelectorAll("[role=alert]")].map((alert) => textOf(alert)).join(" "));
  for (const line of lines) if (!before.has(line) && !shown.has(line)) shown.set(line, { since: now, isAlert: alerts.includes(line) });
  for (const [line, stay] of shown) if (!lines.has(line) && shown.delete(line)) gone.push({ ...stay, line, until: now });
  // A clock's figures would crowd the rest out.
  if (gone.length > MOST_MESSAGES) lookout.gone = gone.filter((one, place) => place > gone.length / 2 || one.isAlert || wentByItself(one)).slice(-MOST_MESSAGES);
}

/** @param {Read} read @param {unknown} value */
function noteValue(read, value) {
  const [key, now] = [JSON.stringify(read), performance.now()];
  const known = lookout.values.get(key);
  if (!value && known?.value) known.until ??= now;
  const isNew = JSON.stringify(value) !== known?.before && (known?.until || JSON.stringify(value) !== JSON.stringify(known?.value));
  if (value && isNew) lookout.values.set(key, { before: known?.before, value, since: now });
}

/** @param {string} text @param {number} since @param {number} until */
function stoodInForAnAnswer(text, since, until) {
  const isItsAnswer = (/** @type {PerformanceResourceTiming} */ { startTime, responseEnd }) => startTime <= since && responseEnd > since && responseEnd <= until && until - responseEnd < SOON_MS * 2;
  return /(…|\.\.\.)$/.test(text) || answeredFetches().some(isItsAnswer);
}

/** @param {Stay & { line: string, until: number }} message */
function wentByItself({ line, since, until }) {
  const isThen = (/** @type {number} */ at) => at > since && Math.abs(at - until) <= SOON_MS;
  const isNew = (/** @type {[string, number]} */ [text, at]) => isThen(at) && !lookout.gone.some((earlier) => earlier.line === text && earlier.since <= since);
  const came = /** @type {[string, number][]} */ ([...[...lookout.shown].map(([text, stay]) => [text, stay.since]), ...lookout.gone.map((one) => [one.line, one.since])]).filter(isNew);
  // A clock or a carousel brings as many lines as it takes.
  return came.length < lookout.gone.filter((one) => isThen(one.until)).length && !stoodInForAnAnswer(line, since, until);
}

/** @param {string} text what the page shows now */
function pastMessages(text) {
  if (lookout.before) noteLines(lookout.before, new Set(text.split("\n").map(squash).filter(Boolean)));
  const messages = lookout.gone.filter(wentByItself);
  const alerts = lookout.gone.filter((one) => one.isAlert && !messages.includes(one) && !/(…|\.\.\.)$/.test(one.line));
  return { messages: messages.map(({ line }) => line), replaced_alerts: alerts.map(({ line }) => line) };
}

/** What a read would have given while it showed. @param {Read} read */
function pastValue(read) {
  noteValue(read, null);
  const { value, since = 0, until = 0 } = lookout.values.get(JSON.stringify(read)) ?? {};
  return value && !stoodInForAnAnswer(String(value), since, until) ? value : undefined;
}
