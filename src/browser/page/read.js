// Reads values, and the facts about a page that checks and diagnosis need.

/** @typedef {Target & { attribute?: string }} Field */

const MOST_VALUE_CHARACTERS = 1 << 20;

/** @param {Element} element @param {string} [name] of an attribute @returns {string | null} */
function valueIn(element, name) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isField && (name ?? "value") === "value") return element.value;
  if (name !== undefined) return element.getAttribute(name);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  return squash(textOf(element));
}

/** @param {Field & { all?: boolean, fields?: Record<string, Field> }} read */
function readValues(read) {
  const found = someOf(read);
  const fields = Object.entries(read.fields ?? {});
  const values = (read.all ? found : [only(found)]).map((element) => {
    if (!fields.length) return valueIn(element, read.attribute);
    const record = fields.map(([name, field]) => {
      const matches = matchesOf(field, element);
      return [name, matches.length ? valueIn(only(matches), field.attribute) : null];
    });
    return Object.fromEntries(record);
  });
  // One record may lack a field. If all of several do, it is the page that has changed.
  const lost = fields.find(([name]) => values.length > 1 && values.every((record) => record[name] === null));
  if (lost) throw new NotReady("missing_field", lost[0]);
  if (values.every((value) => value === null)) throw new NotReady("missing_field", read.attribute);
  if (JSON.stringify(values).length > MOST_VALUE_CHARACTERS) throw new NotReady("bad_value", "it is larger than the limit of 1 MB");
  return values;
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

/** @param {Element} field */
function fieldKey(field) {
  return attribute(field, "name") || attribute(field, "id") || nameOf(field);
}

function pageFacts() {
  const shown = (/** @type {string} */ css) => matchesOf({ css });
  const challenge = ".g-recaptcha:not(button, [data-size=invisible]), .h-captcha, .cf-turnstile, #challenge-form, #px-captcha, [id*=captcha i]:not(script), iframe[src*=captcha i]:not([src*=invisible]), iframe[src*='challenges.cloudflare.com']";
  const frames = shown("iframe").map((frame) => /** @type {HTMLIFrameElement} */ (frame).contentDocument?.body?.innerText ?? "");
  // A newsletter's CAPTCHA stands in nobody's way.
  const isAside = (/** @type {Element} */ element) => element.closest(".grecaptcha-badge, footer, aside, [role=contentinfo]");
  return {
    url: location.href,
    title: document.title,
    heading: squash(shown("h1, h2").map(textOf)[0]),
    text: document.body ? [textOf(document.body), ...frames].join("\n").slice(0, MOST_VALUE_CHARACTERS * 8) : "",
    password_fields: shown("input[type=password]").map(fieldKey),
    has_challenge: shown(challenge).some((element) => !isAside(element)),
  };
}

function storageContents() {
  try {
    return { origin: location.origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) };
  } catch {
    // A blank or sandboxed page has no storage.
    return null;
  }
}

/** @param {{ local: [string, string][], session: [string, string][] }} saved */
function restoreStorage({ local, session }) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
}

/** A file in base64, or null if it cannot be had. @param {string} url @param {number} mostBytes */
async function fetchFile(url, mostBytes) {
  const answer = await fetch(url).catch(() => null);
  const file = answer?.ok ? await answer.blob() : null;
  if (!file || file.size > mostBytes) return null;
  const reader = new FileReader();
  reader.readAsDataURL(file.slice(0, file.size, "application/octet-stream"));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result).split(",")[1] ?? "";
}
