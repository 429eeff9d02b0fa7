// The facts about a page that checks and diagnosis need.

/** @param {Element} field */
function fieldKey(field) {
  return attribute(field, "name") || attribute(field, "id") || nameOf(field);
}

/** The frames that the last `documentText` saw. @type {Element[]} */
let seenFrames = [];

/** The fields of `DocumentText` in Rust. @param {string[] | null} sought what a check looks for; null for any text */
async function documentText(sought) {
  if (!document.body) return { text: "", frames: 0, past: { messages: [], warnings: [] } };
  const look = () => seenText(document.body).slice(0, MOST_VALUE_CHARACTERS * 8);
  let text = look();
  const unseen = sought?.map(fold).filter((part) => !fold(text).includes(part));
  const holders = unseen?.flatMap((part) => innermostWith(part.replaceAll(" ", ""), document.body)) ?? [document.body];
  // A phrase may fade in word by word.
  const fading = holders.flatMap((at) => [...lineage(at), ...descendants(at)]).filter((at) => at.firstChild && mayFadeIn(at));
  await reachFading([...new Set(fading)]);
  if (fading.length) text = look();
  const screen = self === top && loadingScreen();
  // What it hides is no result, but may be an error.
  if (screen) return { text: seenText(screen), frames: 0, past: { messages: [], warnings: [...linesOf(text)] } };
  const frames = /** @type {HTMLIFrameElement[]} */ (matchesOf({ css: "iframe, frame" }).filter(isSeen));
  // One that has loaded no page has none of our scripts, but its parent may have written to it.
  const blank = frames.filter((frame) => frame.contentDocument && (!frame.matches("[src], [srcdoc]") || frame.contentDocument.URL === "about:blank"));
  seenFrames = frames.filter((frame) => !blank.includes(frame));
  return { past: pastMessages(text), text: [text, ...styledTexts(sought ?? []), ...blank.map(writtenText)].join("\n"), frames: seenFrames.length };
}

/** @param {string} letters folded, and without spaces @param {Element} element @returns {Element[]} */
function innermostWith(letters, element) {
  if (!fold(element.textContent ?? "").replaceAll(" ", "").includes(letters)) return [];
  const inner = [...element.children].flatMap((child) => innermostWith(letters, child));
  return inner.length ? inner : [element];
}

/** What its parent has written to it, less what is transparent. @param {HTMLIFrameElement} frame */
function writtenText({ contentDocument }) {
  const parts = /** @type {HTMLElement[]} */ ([...(contentDocument?.querySelectorAll("body *") ?? [])]);
  const isTransparent = (/** @type {Element} */ at) => at.checkVisibility() && getComputedStyle(at).opacity === "0";
  return parts.filter(isTransparent).reduce((text, part) => text.replace(part.innerText ?? "", ""), contentDocument?.body?.innerText ?? "");
}

/** The sought texts that a style draws from an attribute, as some forms show their errors. @param {string[]} sought */
function styledTexts(sought) {
  const holders = sought.length ? document.evaluate("//*[@*[starts-with(name(), 'data-')]]", document, null, XPathResult.UNORDERED_NODE_SNAPSHOT_TYPE) : undefined;
  const isSought = (/** @type {string} */ text) => sought.some((part) => foldCase(text).includes(foldCase(part)));
  const elements = Array.from({ length: holders?.snapshotLength ?? 0 }, (_, index) => /** @type {HTMLElement} */ (holders?.snapshotItem(index)));
  return elements.filter((at) => Object.values(at.dataset ?? {}).some((value) => isSought(value ?? "")) && isVisible(at) && isSeen(at)).flatMap((element) => {
    const shows = (/** @type {string} */ part) => getComputedStyle(element, part).visibility === "visible" && !isFadedOut(element, getComputedStyle(element, part));
    return ["::before", "::after"].filter(shows).map((part) => generated(element, part));
  });
}

/** @param {number} index */
function chooseFrame(index) {
  chosen = seenFrames[index] ?? document.documentElement;
}

function hasChallenge() {
  const widget = ":is(.g-recaptcha, .h-captcha, .cf-turnstile):not(button, input, [data-size=invisible]), #challenge-form, #px-captcha, iframe[src*=captcha i], iframe[src*='challenges.cloudflare.com']";
  const homemade = ":is(input, img, canvas, iframe):is([id*=captcha i], [id*=captcha i] *):not([type=submit], [type=button])";
  // Neither a badge nor a newsletter's CAPTCHA stands in anybody's way.
  const badge = ".grecaptcha-badge, iframe[src*=invisible]";
  const isAside = (/** @type {Element} */ element) => element.closest(`${badge}, footer, aside, [role=contentinfo]`) || element.querySelector(badge);
  return matchesOf({ css: `${widget}, ${homemade}` }).some((element) => !isAside(element) && element.getBoundingClientRect().height > 10);
}

/** @param {string[] | null} sought */
async function pageFacts(sought) {
  const facts = {
    title: document.title,
    heading: squash(matchesOf({ css: "h1, h2" }).slice(0, 1).map((heading) => textOf(heading))[0]),
    password_fields: matchesOf({ css: "input[type=password]" }).map(fieldKey),
    has_challenge: hasChallenge(),
  };
  return [facts, await documentText(sought)];
}

/** What is lacking for WebMCP, if anything. */
function toolSupport() {
  if (!isSecureContext || location.protocol === "about:") return "https";
  return "modelContext" in document ? "" : "browser";
}

/** Whether a tool's form has been filled in, and the focus is on its button. @param {string} name */
function awaitsSending(name) {
  const button = /** @type {HTMLButtonElement | null} */ (document.activeElement);
  return ["submit", "image"].includes(button?.type ?? "") && button?.form?.getAttribute("toolname") === name;
}
