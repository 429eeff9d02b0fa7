// Shows a running browser, and in a take-over the parts of it that no picture has.

import { relayKeys, relayPointer } from "./gestures.js";

/** @typedef {{ holder: string, stuck: string, until: string }} Loan */
/** @typedef {{ kind: string, message: string }} Dialog */
/** @typedef {{ options: { label: string, is_disabled: boolean }[], chosen: number }} DropDown */
/** @typedef {{ state: string, address?: string, loan?: Loan, dialog?: Dialog, drop_down?: DropDown, run?: string, status?: string, message?: string }} News */

/** @type {Record<string, string>} */
const STATES = { idle: "not running", held: "taken over", lost: "not connected" };
const RECONNECT_MS = 2000;

/** @type {WebSocket | undefined} */
let socket;
/** How the last run that was started here has ended, or why it was refused. @type {News | undefined} */
let outcome;
/** @type {Loan | undefined} */
let loan;

/** @template {Element} T @param {string} selector @param {new () => T} kind */
function part(selector, kind) {
  const found = document.querySelector(`[data-browser]${selector}`);
  if (found instanceof kind) return found;
  throw new Error(`the page lacks ${selector}`);
}

/** A screen reader would read it out again. @param {string} selector @param {string} text */
function setText(selector, text) {
  const element = part(selector, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {object | string} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(typeof message === "string" ? message : JSON.stringify(message));
}

/** @param {Blob} jpeg */
function showPicture(jpeg) {
  const picture = part(" img", HTMLImageElement);
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(jpeg);
  picture.onload = () => {
    if (!picture.hidden) return;
    [picture.hidden, part(" [data-blank]", HTMLElement).hidden] = [false, true];
    // Without the picture, the page may have been too short to scroll to it.
    if (!part(" .glass input", HTMLInputElement).disabled) part("", HTMLElement).scrollIntoView();
  };
}

function showDeadline() {
  const seconds = Math.max(0, Math.round((Date.parse(loan?.until ?? "") - Date.now()) / 1000));
  setText(" [data-deadline]", loan ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left` : "");
}

/** @param {Dialog | undefined} dialog */
function showDialog(dialog) {
  const [form, answer] = [part(" [data-dialog]", HTMLFormElement), part(" [data-dialog] input", HTMLInputElement)];
  const hasJustCome = dialog && form.hidden;
  form.hidden = !dialog;
  setText(" [data-message]", dialog?.message ?? "");
  answer.hidden = dialog?.kind !== "prompt";
  part(" [data-dismiss]", HTMLElement).hidden = dialog?.kind === "alert";
  // Not a button, which a key that was meant for the page would press.
  if (hasJustCome) (answer.hidden ? form : answer).focus();
}

/** @param {DropDown | undefined} list */
function showDropDown(list) {
  const select = part(" [data-drop-down] select", HTMLSelectElement);
  part(" [data-drop-down]", HTMLElement).hidden = !list;
  if (!list || select.dataset.list === JSON.stringify(list)) return;
  select.dataset.list = JSON.stringify(list);
  select.replaceChildren(...list.options.map(({ label, is_disabled }) => Object.assign(new Option(label), { disabled: is_disabled })));
  select.selectedIndex = list.chosen;
}

/** @param {string} state */
function showNote(state) {
  if (state === "lost") return setText(" [data-note]", "The connection to the daemon was lost. Reconnecting…");
  if (!outcome?.run) return setText(" [data-note]", outcome ? `Nothing was started: ${outcome.message}.` : "");
  const [note, href] = [part(" [data-note]", HTMLElement), `/runs/${outcome.run}`];
  if (note.querySelector("a")?.pathname === href) return;
  note.replaceChildren(`Your run has ended, and ${outcome.status === "passed" ? "passed" : "failed"}. `, Object.assign(document.createElement("a"), { href, textContent: "See it" }));
}

/** @param {News} news */
function showNews({ state, address, loan: newLoan, dialog, drop_down }) {
  const [screen, keys, isYours] = [part("", HTMLElement), part(" .glass input", HTMLInputElement), state === "yours"];
  const shown = (state === "idle" && outcome?.status) || state;
  part(" [data-state]", HTMLElement).className = `badge is-${shown}`;
  setText(" [data-state]", STATES[shown] ?? shown);
  if ("quiet" in screen.dataset) screen.hidden = state !== "running";
  if (address) setText(" [data-address]", address);
  part(" [data-controls]", HTMLElement).hidden = !isYours;
  const hasJustCome = isYours && keys.disabled;
  keys.disabled = !isYours;
  loan = newLoan;
  const holder = isYours ? "You have the browser: click and type in the picture." : `Somebody else has the browser: ${loan?.holder}.`;
  setText(" [data-loan]", loan ? `${loan.stuck} ${holder}` : "");
  showDeadline();
  showNote(state);
  showDialog(isYours ? dialog : undefined);
  showDropDown(isYours && !dialog ? drop_down : undefined);
  if (!hasJustCome) return;
  screen.scrollIntoView();
  keys.focus({ preventScroll: true });
}

/** Whatever was wanted, it only watches once that is over: a run is never started twice. @param {URLSearchParams} wanted */
function connect(wanted = new URLSearchParams()) {
  socket?.close();
  const own = new WebSocket(`${location.origin.replace("http", "ws")}${part("", HTMLElement).dataset.browser}?${wanted}`);
  const starters = wanted.size ? document.querySelectorAll("[data-start] button") : [];
  socket = own;
  if (wanted.size) outcome = undefined;
  starters.forEach((button) => button.toggleAttribute("disabled", true));
  own.addEventListener("message", ({ data }) => {
    if (typeof data !== "string") return showPicture(data);
    const news = JSON.parse(data);
    if (!["ended", "refused"].includes(news.state)) return showNews(news.state === "idle" && wanted.size ? { state: "waiting" } : news);
    outcome = news;
    showNews({ state: "idle" });
    connect();
  });
  own.addEventListener("close", () => {
    starters.forEach((button) => button.toggleAttribute("disabled", false));
    if (own !== socket) return;
    showNews({ state: "lost" });
    setTimeout(() => own === socket && connect(), RECONNECT_MS);
  });
}

function listenToControls() {
  const [keys, handBack] = [part(" .glass input", HTMLInputElement), part(" [data-hand-back]", HTMLElement)];
  relayPointer(part(" img", HTMLImageElement), keys, send);
  relayKeys(keys, handBack, send);
  handBack.addEventListener("click", () => send("hand back"));
  for (const kind of ["back", "forward", "reload"]) part(` [data-gesture=${kind}]`, HTMLElement).addEventListener("click", () => send({ kind }));
  const [dialog, select] = [part(" [data-dialog]", HTMLFormElement), part(" [data-drop-down] select", HTMLSelectElement)];
  select.addEventListener("change", () => send({ kind: "choose", index: select.selectedIndex }));
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ kind: "answer", accepts: event.submitter?.getAttribute("value") === "accept", text: new FormData(dialog).get("text") });
    dialog.reset();
    keys.focus({ preventScroll: true });
  });
  const start = document.querySelector("form[data-start]");
  if (!(start instanceof HTMLFormElement)) return;
  start.addEventListener("submit", (event) => {
    event.preventDefault();
    connect(new URLSearchParams([...new FormData(start, event.submitter)].map(([name, value]) => [name, String(value)])));
    start.reset();
  });
}

if (document.querySelector("[data-browser]")) {
  listenToControls();
  setInterval(showDeadline, 1000);
  connect();
}
