// Shows a person where the next step is, and tells Rust when they have taken it.

/**
 * @typedef {{ id: string, deed: "click" | "fill" | "select" | "check" | "uncheck" | "press" | "hover" | "drag" | "upload", target: Target | null, key: string, is_revisited: boolean }} AwaitedStep
 * @typedef {{ heading: string, text: string, notes: string[], buttons: [string, string][] }} Card
 * @typedef {{ watches: AwaitedStep[], spot: Target | null, is_holder: boolean, card: Card | null, pointing: Kind | null }} Guidance
 */

/** Without word from Rust for this long, the page is the person's again. */
const GUIDE_SILENCE_MS = 4000;
/** A field that no other step follows is done once the person has paused for this long. */
const TYPING_PAUSE_MS = 2000;

/** @type {Guidance | undefined} */
let guidance;
/** @type {Element | undefined} */
let spotted;
const light = ownElement("light", "position: fixed; pointer-events: none; border-radius: 8px").host;
const card = document.createElement("skillwatch-card");
const guideTimers = { silence: 0, typing: 0 };
let shownCard = "";
/** What the press under way is on. @type {{ watch: AwaitedStep, element: Element } | undefined} */
let pressed;
/** The steps whose fields have been typed into, or whose lists have been opened. @type {Set<string>} */
const begun = new Set();
/** @type {Set<string>} */
const reported = new Set();

/** @param {Guidance} [next] */
function showGuidance(next) {
  const awaited = new Set(next?.watches.map(({ id }) => id));
  for (const known of [begun, reported]) for (const id of known) if (!awaited.has(id)) known.delete(id);
  guidance = next;
  clearTimeout(guideTimers.silence);
  if (next) guideTimers.silence = setTimeout(() => showGuidance(), GUIDE_SILENCE_MS);
  const element = next?.spot && !next.pointing ? matchesOf(next.spot)[0] : undefined;
  if (element !== spotted) element?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  spotted = element;
  drawLight();
  drawCard(next?.card ?? null);
  const [first] = next?.watches ?? [];
  if (first?.target && element && !first.is_revisited && ["check", "uncheck"].includes(first.deed) && isSet(element, first)) did(first);
}

/** @param {Element} element @param {AwaitedStep} watch */
function isSet(element, watch) {
  return (isOfKind(controlOf(element), "toggle") || element.matches("[aria-pressed]")) && isChecked(element) === (watch.deed === "check");
}

function drawLight() {
  if (!spotted?.isConnected) return light.remove();
  const drawn = isVisible(spotted) ? spotted : (standInFor(spotted) ?? spotted);
  const [{ left, top, width, height }, margin] = [drawn.getBoundingClientRect(), guidance?.is_holder ? 0 : 5];
  const glow = guidance?.is_holder ? "" : `0 0 0 3px #fff, 0 0 0 6px ${ACCENT}, 0 0 28px 12px #8fa2ff, `;
  Object.assign(light.style, { left: `${left - margin}px`, top: `${top - margin}px`, width: `${width + 2 * margin}px`, height: `${height + 2 * margin}px`, borderRadius: `${margin * 2}px`, boxShadow: `${glow}0 0 0 200vmax rgb(15 20 40 / 55%)` });
  if (!light.isConnected) card.remove();
  raise(light);
}

/** @param {Card | null} content */
function drawCard(content) {
  if (!content || !document.body) return card.remove();
  if (JSON.stringify(content) !== shownCard) {
    shownCard = JSON.stringify(content);
    const { host, root } = ownElement("words", "display: block; text-align: left; margin-bottom: 8px; font: 15px/1.4 system-ui; color: #1b2030; overflow-wrap: anywhere");
    const lines = [[content.heading, "font-size: 13px; color: #555c70"], [content.text, "font-size: 18px; font-weight: 600; margin: 2px 0"], ...content.notes.map((note) => [note, ""])];
    const status = root.appendChild(Object.assign(document.createElement("div"), { role: "status" }));
    for (const [text, style] of lines) status.appendChild(Object.assign(document.createElement("div"), { textContent: text })).style.cssText = style;
    card.replaceChildren(host, ...content.buttons.map(([name, label]) => ownButton(name, label, ["show", "finish"].includes(name))));
  }
  const box = spotted?.getBoundingClientRect();
  const isInTheWay = box && box.right > innerWidth - 480 && box.bottom > innerHeight - 260 && box.top > 260;
  card.style.cssText = `all: initial; position: fixed; inset: ${isInTheWay ? "16px 16px auto" : "auto 16px 16px"} auto; width: min(420px, 100vw - 72px); padding: 16px 20px; border-radius: 12px; background: #fff; box-shadow: 0 6px 30px rgb(0 0 0 / 35%); text-align: right`;
  raise(card);
}

/** @param {AwaitedStep | undefined} watch */
function did(watch) {
  if (!watch || reported.has(watch.id)) return;
  reported.add(watch.id);
  const [field] = watch.deed === "fill" && watch.target ? matchesOf(watch.target) : [];
  report("did", { id: watch.id, typed: field && !field.matches("[type=password]") ? valueIn(field) : null });
}

/** The first step of these kinds whose element the event is on. @param {Event} event @param {string[]} deeds */
function awaitedAt(event, deeds) {
  const element = touched(event);
  const isOnIt = (/** @type {Target} */ target) => element && matchesOf(target).some((at) => receives(at, element) || controlOf(at) === element || standInFor(at)?.contains(element));
  return guidance?.watches.find(({ id, deed, target }) => element && !reported.has(id) && deeds.includes(deed) && (!target || isOnIt(target)));
}

/** @param {Event} event */
function onGuidedPress(event) {
  const [watch, element] = [awaitedAt(event, ["click", "drag", "select"]), touched(event)];
  pressed = watch && element && !isDisabled(controlOf(element)) ? { watch, element: subjectOf(element, "press") } : undefined;
}

/** One that has gone since the press has taken it. @param {Element} element @param {MouseEvent} event */
function hasSlippedOff(element, { clientX, clientY }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return isVisible(element) && (clientX < left || clientX > right || clientY < top || clientY > bottom);
}

/** @param {MouseEvent} event */
function onGuidedRelease(event) {
  const isOnAnOption = lineage(touched(event)).some((at) => !at.closest("select") && roleOf(at) === "option");
  if (isOnAnOption) did(guidance?.watches.find(({ id, deed }) => deed === "select" && begun.has(id)));
  if (pressed?.watch.deed === "select") begun.add(pressed.watch.id);
  else if (event.isTrusted && pressed && !(pressed.watch.deed === "click" && hasSlippedOff(pressed.element, event))) did(pressed.watch);
  pressed = undefined;
}

/** @param {Event} event */
function onGuidedInput(event) {
  const element = touched(event);
  if (element?.matches("[type=file]")) return did(guidance?.watches.find(({ deed }) => deed === "upload"));
  const watch = awaitedAt(event, ["fill", "select", "check", "uncheck"]);
  if (!element || !watch) return;
  if (!takesText(element)) return (["fill", "select"].includes(watch.deed) || isSet(element, watch)) && did(watch);
  begun.add(watch.id);
  clearTimeout(guideTimers.typing);
  if (watch.id === guidance?.watches.at(-1)?.id) guideTimers.typing = setTimeout(() => did(watch), TYPING_PAUSE_MS);
}

/** @param {Event} event */
function onFieldLeft(event) {
  const watch = awaitedAt(event, ["fill"]);
  if (watch && begun.has(watch.id)) did(watch);
}

/** @param {KeyboardEvent} event */
function onGuidedKey(event) {
  if (event.key === "Enter") onFieldLeft(event);
  const watch = awaitedAt(event, ["press"]);
  if (watch?.key.toLowerCase() === event.key.toLowerCase()) did(watch);
}

/** @param {Element} element */
function onShown(element) {
  highlight?.cancel();
  report("shown", { index: enlist(subjectOf(element, guidance?.pointing ?? "press")) });
}

keepListening([
  ...takePresses(() => Boolean(guidance?.pointing), onShown, (button) => report("button", { name: button.localName.replace("skillwatch-", "") })),
  ["pointerdown", onGuidedPress],
  ["pointerup", onGuidedRelease],
  ["dragend", onGuidedRelease],
  ["click", (event) => event.detail === 0 && did(awaitedAt(event, ["click"]))],
  ["pointerover", (event) => did(awaitedAt(event, ["hover"]))],
  ["input", onGuidedInput],
  ["focusout", onFieldLeft],
  ["keydown", onGuidedKey],
  ["scroll", drawLight],
]);
