// Keeps the part of a page that has `data-follow` up to date, by fetching it every so many
// milliseconds. Whenever that cannot be done, the page says so.

const PATIENCE_MS = 8000;

/** @param {Document} page */
function regionOf(page) {
  return page.querySelector("[data-follow]");
}

/** What it says, apart from times such as "3 min ago", and from what a menu was sent back with. @param {Element} region */
function gist(region) {
  const copy = /** @type {Element} */ (region.cloneNode(true));
  copy.querySelectorAll("time").forEach((time) => time.replaceChildren());
  copy.querySelectorAll(".menu").forEach((menu) => menu.replaceWith(menu.querySelector("form")?.getAttribute("action") ?? ""));
  return copy.outerHTML;
}

/** Why it must not change under the person's hands. @param {Element} region */
function reasonToHold(region) {
  if (region.querySelector(".menu[open]")) return "a menu is open";
  const selection = getSelection();
  return selection && !selection.isCollapsed && selection.containsNode(region, true) ? "text is selected" : null;
}

/** Keeps what is unfolded, and where the keyboard is. @param {Element} old @param {Element} fresh */
function replace(old, fresh) {
  const stops = (/** @type {Element} */ region) => [...region.querySelectorAll("a, button, summary, pre")];
  const focused = document.activeElement;
  const key = (/** @type {Element} */ at) => at.id || at.getAttribute("href") || `${at.localName} ${at.parentElement?.id}`;
  const hadFocus = focused && old.contains(focused) ? key(focused) : null;
  for (const details of fresh.querySelectorAll("details")) {
    const was = document.getElementById(details.id);
    if (was instanceof HTMLDetailsElement) details.open = was.open;
  }
  old.replaceWith(fresh);
  const next = stops(fresh).find((stop) => key(stop) === hadFocus);
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** @param {Element} old @param {Element} fresh */
function updateTimes(old, fresh) {
  const times = fresh.querySelectorAll("time");
  old.querySelectorAll("time").forEach((time, place) => {
    if (time.textContent !== times[place].textContent) time.textContent = times[place].textContent;
  });
}

/** @param {string | null} why @param {Date} since */
function showStaleness(why, since) {
  const notice = document.querySelector("[data-stale]");
  const text = why ? `This page is out of date: ${why}. It shows how things were at ${since.toLocaleTimeString()}. ` : "";
  if (!notice || (notice.firstChild?.textContent ?? "") === text) return;
  document.body.classList.toggle("is-stale", why !== null);
  const reload = Object.assign(document.createElement("a"), { href: location.pathname + location.search, textContent: "Reload" });
  notice.replaceChildren(...(why ? [text, reload] : []));
}

/** The region as it is now, or why it cannot be had. */
async function fetchRegion() {
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if ([401, 403].includes(reply.status)) return "you are no longer signed in";
    if (reply.status === 404) return "what it shows no longer exists";
    return regionOf(new DOMParser().parseFromString(await reply.text(), "text/html")) ?? `the daemon answers with an error (${reply.status})`;
  } catch {
    return "the daemon does not answer";
  }
}

/** @param {number} pace */
function pause(pace) {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    if (!document.hidden) setTimeout(resolve, pace);
  });
}

/** @param {Element} region */
async function follow(region) {
  let [shown, since] = [gist(region), new Date()];
  for (;;) {
    await pause(Number(region.getAttribute("data-follow")));
    const fresh = await fetchRegion();
    if (typeof fresh === "string") {
      showStaleness(fresh, since);
      continue;
    }
    const [now, hold] = [gist(fresh), reasonToHold(region)];
    if (now !== shown && hold) {
      showStaleness(`it is not updated while ${hold}`, since);
    } else if (!region.querySelector(":active")) {
      if (now !== shown) {
        replace(region, fresh);
        region = fresh;
      } else if (!hold) updateTimes(region, fresh);
      [shown, since] = [now, new Date()];
      showStaleness(null, since);
    }
  }
}

// The answer to a form that was refused stands in for its page, so a reload must not send it again.
const page = document.querySelector("link[rel=canonical]")?.getAttribute("href");
if (page) history.replaceState(null, "", page);
const followed = regionOf(document);
if (followed) follow(followed);
