// Sets the values of fields, and sees whether they took.

const SET_BY_VALUE = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** What the chosen field held before it was filled. */
let heldBefore = "";
/** The labels and other text around it, which do not show that it took a value. */
let [labelledAs, writtenAround] = ["", ""];
/** @type {{ option: HTMLOptionElement, changesPage: Promise<boolean> } | undefined} */
let lastChoice;

/** @param {Element} element */
function announceChange(element) {
  lastInput = performance.now();
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Selects the field's text, to be typed over. A field with a picker takes no typing, and is set.
 * @param {{ value: string, until: number }} request 
 * @returns {["type" | "spell" | "set" | "chosen" | "missed", string | null]} what has been done or is left to do, and the key of a password field
 */
function beginFill({ value, until }) {
  const field = chosen;
  if (!field.isConnected || Date.now() > until) return ["missed", null];
  focusChosen();
  // A recording does not say whether a value was typed or chosen.
  if (field instanceof HTMLSelectElement) {
    choose(field, value, until);
    return ["chosen", null];
  }
  heldBefore = valueIn(field) ?? "";
  labelledAs = labelsOf(field).map((label) => textOf(label)).join(" ");
  // An editor's text area may be given the text that the editor shows already.
  writtenAround = field instanceof HTMLInputElement ? (wrappersOf(field).at(-1)?.textContent ?? "") : "";
  if (field instanceof HTMLInputElement && SET_BY_VALUE.includes(field.type)) {
    field.value = value.trim();
    if (field.value.toLowerCase() !== value.trim().toLowerCase()) throw new NotReady("bad_value", `a ${field.type} field does not take "${value}"`);
    announceChange(field);
    return ["set", null];
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  startWatch({ until, isPointer: false });
  if (field instanceof HTMLInputElement) watchLeaving(field, { value, before: heldBefore });
  return [field instanceof HTMLInputElement && (beginsACode(field, value) || askPage("keys", field)) ? "spell" : "type", field.matches("input[type=password]") ? fieldKey(field) : null];
}

/** The fields that are closest to it, with itself. @param {Element} field */
function boxesAround(field) {
  return lineage(field).map((at) => [...at.querySelectorAll("input")].filter(isVisible)).find((all) => all.length > 1) ?? [];
}

/** Whether it is the first of a row of boxes, one for each character. @param {HTMLInputElement} field @param {string} value */
function beginsACode(field, value) {
  const isABox = (/** @type {HTMLInputElement} */ at) => !at.value && (at.maxLength === 1 || at.offsetWidth < at.offsetHeight * 2);
  const isBeside = (/** @type {Element} */ at) => Math.abs(at.getBoundingClientRect().top - field.getBoundingClientRect().top) < field.offsetHeight / 2;
  return value.length > 2 && isABox(field) && boxesAround(field).filter((at) => isABox(at) && isBeside(at)).length >= value.length;
}

/** @param {Element} field */
function wrappersOf(field) {
  return lineage(field).slice(1, 4).filter((at) => !at.matches("body, html"));
}

/** Its letters and digits, which a mask leaves alone. @param {string} text */
function bare(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** In a code, or in text that the field has recased, most punctuation is a matter of format. So is a mark in front. @param {string} held @param {string} value */
function hasLostMarks(held, value) {
  const isProse = /\p{Ll}/u.test(value) && held.replace(/\P{L}/gu, "") === value.replace(/\P{L}/gu, "");
  const mark = !isProse ? /[.@+_]/g : /\d/.test(value) ? /[^\p{L}\p{M}\p{N}\s(),/:-]/gu : /[^\p{L}\p{M}\s]/gu;
  const count = (/** @type {string} */ text) => text.replace(/^[#>*\s-]+/, "").match(mark)?.length ?? 0;
  return count(held) < count(value);
}

/** Whether a field that shows `held` has taken `value`, in whatever format. @param {string} held @param {string} value @param {string} before what it held until then */
function holds(held, value, before) {
  const [, sign, whole, fraction = ""] = /^\s*(-?)0*(\d+)(?:[.,](\d*?)0*)?\s*$/.exec(value) ?? [];
  if (sign && !/[-−(]/.test(held)) return false;
  if (whole && new RegExp(`^\\D*0*${[...whole].join("\\D?")}${fraction ? `[.,]${fraction}0*` : "([.,]0*)?"}\\D*$`).test(held)) return true;
  // Only three digits after the mark may be thousands.
  if (fraction && !(/[.,]\d{3}\s*$/.test(value) && /[.,]/.test(held))) return false;
  const [has, wanted] = [bare(held), bare(value)];
  if (wanted.replace(/\d/g, "").length * 2 > wanted.length && hasLostMarks(held, value)) return false;
  if (has === wanted) return has !== "" || squash(held) !== "";
  if (held === before || !wanted) return false;
  const parts = (/** @type {string} */ text) => String(text.split(/[^\p{L}\p{N}]+/u).filter(Boolean).map((part) => bare(part).replace(/^(20(?=\d\d$))?0*/, "")).sort());
  // A mask may add to it, drop a dialling code, hide a card's digits, or reorder or shorten a date.
  const digits = (/** @type {string} */ text) => text.replace(/\D/g, "").length;
  const isInOrder = has.split("").reduce((next, letter) => next + Number(letter === wanted[next]), 0) === wanted.length;
  const isOtherCount = /^\d{1,6}$/.test(value) && /^\d{1,6}$/.test(held);
  const isAddedTo = !isOtherCount && (has.includes(wanted) || (isInOrder && digits(has) - digits(wanted) <= 4));
  const isDialled = /^\s*[+0]/.test(value) && has.length >= Math.max(7, wanted.length - 3) && (wanted.endsWith(has) || has.endsWith(wanted.slice(1)));
  const isHidden = /[•●*]{3}/.test(held) && wanted.endsWith(has) && held.length >= wanted.length;
  return isAddedTo || isDialled || isHidden || parts(held) === parts(value);
}

/** @param {{ target: Target, value: string, hasSent: boolean, habits: Habits }} request `hasSent` if the page sent a write on being filled */
async function expectFilled({ target, value, hasSent, habits }) {
  // A framework puts the old value back in a task or a frame of its own.
  await afterKey({ ms: RECHECK_MS, habits });
  const [redrawn] = chosen.isConnected ? [chosen] : takesText(chosen) ? matchesOf(target) : [];
  const field = redrawn && controlOf(redrawn);
  const held = (field && valueIn(field)) ?? "";
  // An emptied field may keep a mask's signs, a prefix, a unit or its least number.
  if (!value && field?.matches("input, textarea") && held === heldBefore && /^(?=[\p{L}1-9]).*[\p{L}\d]{4}(.*[\p{L}\d.!?])?$/su.test(held) && held !== field.getAttribute("placeholder")) throw new NotReady("bad_value", "the field kept its old text");
  if (!value) return;
  const isTruncated = field instanceof HTMLInputElement && held.length === field.maxLength && value.trim().length > held.length && value.startsWith(held);
  if (!field || (holds(held, value, heldBefore) && !isTruncated)) return;
  // It may have gone on into the next boxes of a code, into the tags or the editor around the field, or to the server.
  const isShort = held !== "" && bare(held) !== bare(value) && bare(value).startsWith(bare(held));
  if (isShort && bare(boxesAround(field).map((box) => box.value).join("")).includes(bare(value))) return;
  const around = hasSent ? document.body : wrappersOf(field).at(-1);
  const count = (/** @type {string | null} */ text) => bare(text ?? "").split(bare(value)).length - 1;
  if (!held && around && count(textOf(around)) && !count(labelledAs) && (hasSent || !count(writtenAround) || count(around.textContent) !== count(writtenAround))) return;
  // A mask's own signs are no part of what it kept.
  const [kept, given] = (held.length < value.length ? [held, value] : [bare(held), bare(value)]).map((text) => [...text].length);
  throw new NotReady("bad_value", isShort || isTruncated ? `the field kept only ${kept} of ${given} characters` : `the field did not take the text, and ${held ? "holds something else" : "is empty"}`);
}

/** @param {{ target: Target, value: string, until: number }} request */
async function chooseOption({ target, value, until }) {
  await prepare({ target, purpose: "select" });
  choose(/** @type {HTMLSelectElement} */ (chosen), value, until);
}

/** @param {HTMLOptionElement} option */
function isOffered(option) {
  const isHidden = (/** @type {Element | null} */ at) => at !== null && getComputedStyle(at).display === "none";
  return !option.matches(":disabled") && !isHidden(option) && !isHidden(option.closest("optgroup"));
}

/** @param {HTMLSelectElement} list @param {string} value @param {number} until */
function choose(list, value, until) {
  const option = optionAmong([...list.options].filter(isOffered), value);
  if (Date.now() > until) throw new NotReady("moving");
  list.focus();
  list.selectedIndex = option.index;
  const now = performance.now();
  const isNoTick = () => !(askPage("running")?.began < now);
  lastChoice = { option, changesPage: changesBefore(pause(RESTLESS_MS), isNoTick) };
  announceChange(list);
}

/** A list that is a menu goes back to its first option, but something comes of the choice. */
async function expectChosen() {
  await pause(0);
  if (!lastChoice?.option.isConnected || lastChoice.option.selected || (await lastChoice.changesPage)) return;
  throw new NotReady("bad_value", "the list went back to its old option");
}

/** @param {{ target: Target, wanted: boolean }} request */
function expectChecked({ target, wanted }) {
  // A box that goes away once it is ticked, as on a list of things to do, has done its job.
  const found = matchesOf(target)[0];
  if (found && isChecked(found) !== wanted) throw new NotReady("nothing_came", `it is still ${wanted ? "unchecked" : "checked"}`);
}

/** @param {Element | null} element by default the chosen one */
function isChecked(element) {
  const box = controlOf(element ?? chosen);
  if (box instanceof HTMLInputElement && ["checkbox", "radio"].includes(box.type)) return box.checked;
  if (!box.matches("[aria-checked], [aria-pressed]")) throw new NotReady("wrong_kind", summarize(box));
  return box.matches("[aria-checked=true], [aria-pressed=true]");
}

/** Whether what was typed into the chosen field may bring up a list, which could cover the next. */
function offersSuggestions() {
  return chosen.matches("[role=combobox], [aria-autocomplete], [autocomplete=off], [type=search]");
}

function isFileInput() {
  return chosen.matches("input[type=file]");
}

/** By its label, or else by its value. @param {HTMLOptionElement[]} options @param {string} wanted */
function optionAmong(options, wanted) {
  const option = options.find(({ label }) => matcher(wanted)(label)) ?? options.find(({ value }) => value === wanted);
  if (!option) throw new NotReady("no_option", options.slice(0, 12).map(({ label, value }) => label || value));
  return option;
}

/** The value of an option of the chosen field's `<datalist>`. @param {string} wanted */
function suggestedValue(wanted) {
  const options = [...(/** @type {HTMLInputElement} */ (chosen).list?.options ?? [])].filter(({ disabled }) => !disabled);
  // Unlike a `select`, it shows its values.
  return (options.find(({ value }) => matcher(wanted)(value)) ?? optionAmong(options, wanted)).value;
}
