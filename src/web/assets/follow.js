// Keeps the part of a page that has `data-follow` up to date. The server says when it has changed,
// and renders it anew.

/** Times such as "3 min ago" age even when nothing changes. */
const REFRESH_MS = 30_000;

/** @type {EventSource | undefined} */
let events;
let isStale = false;

/** @param {Document} page */
function regionOf(page) {
  return page.querySelector("[data-follow]");
}

/** Somebody is filling something in, or copying text. @param {Element} region */
function isInUse(region) {
  return region.querySelector(".menu[open], :active") !== null || getSelection()?.isCollapsed === false;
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

async function refresh() {
  isStale = false;
  const reply = await fetch(location.href).catch(() => null);
  if (!reply?.ok) return;
  const [fresh, old] = [regionOf(new DOMParser().parseFromString(await reply.text(), "text/html")), regionOf(document)];
  if (!fresh || !old) return;
  if (isInUse(old)) isStale = true;
  else if (fresh.outerHTML !== old.outerHTML) replace(old, fresh);
}

/** A browser has few connections for one server, so a hidden tab gives its own up. */
function listen() {
  events?.close();
  const address = regionOf(document)?.getAttribute("data-follow");
  if (!address || document.hidden) return;
  events = new EventSource(address);
  events.addEventListener("change", () => (isStale = true));
  events.addEventListener("end", () => {
    events?.close();
    isStale = true;
  });
}

async function keepFresh() {
  for (;;) {
    if (isStale && !document.hidden) await refresh();
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

if (regionOf(document)?.getAttribute("data-follow")) {
  listen();
  document.addEventListener("visibilitychange", listen);
  setInterval(() => (isStale = true), REFRESH_MS);
  keepFresh();
}
