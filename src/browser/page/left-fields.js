// A field may drop or clamp its text only once it is left. The press that would send it is then kept back.

/**
 * `changedTo` is what leaving it has made of the text. `isPicked` if that came from an option of its list.
 * @typedef {{ value: string, before: string, changedTo?: string, isPicked?: boolean }} Filling
 * @type {Map<HTMLInputElement, Filling>}
 */
const fillings = new Map();
/** Notes what has become of the field that was last left. @type {(() => void) | undefined} */
let lookAtLeftField;

const SUBMIT = "[type=submit], form button:not([type])";

/** @param {HTMLInputElement} field @param {Filling} filling */
function watchLeaving(field, filling) {
  fillings.set(field, filling);
  for (const type of ["pointerdown", "blur"]) addEventListener(type, onFieldLeft, true);
  addEventListener("keydown", onEnter, true);
}

/** A date picker takes a press elsewhere for leaving. Another button may be the field's own stepper. @param {Event} event */
function onFieldLeft(event) {
  const [hit] = event.composedPath();
  const isAway = hit instanceof Element && hit.closest(`input:not([type=button]), ${SUBMIT}`);
  watchField([...fillings.keys()].find((at) => (event.type === "blur" ? at === hit : isAway && at !== hit && at.matches(":focus"))));
}

/** Notes what the event under way makes of its text. @param {EventTarget} [field] */
function watchField(field) {
  if (!(field instanceof HTMLInputElement)) return;
  const filling = fillings.get(field);
  if (!filling || !holds(field.value, filling.value, filling.before)) return;
  const look = () => {
    if (lookAtLeftField !== look) return;
    lookAtLeftField = undefined;
    if (!holds(field.value, filling.value, filling.before)) filling.changedTo = field.value;
  };
  lookAtLeftField = look;
  setTimeout(look);
}

/** Enter has a field announce its change, and then presses its form's button. @param {Event} event */
function onEnter(event) {
  if (event instanceof KeyboardEvent && event.key === "Enter") watchField(event.composedPath()[0]);
}

/** Why a press on it would send something else than was filled in. @param {Element} pressed */
function lostFilling(pressed) {
  lookAtLeftField?.();
  const button = pressed.closest("button, input[type=submit], [role=button]");
  for (const [field, { value, changedTo, isPicked }] of button ? fillings : []) {
    if (changedTo !== field.value || !isVisible(field) || (!isPicked && field.matches("[role=combobox], [type=search]"))) continue;
    // Any other change may be a matter of format, and an emptied field may have become a tag.
    const isClamped = /^\d{1,6}$/.test(value) && /^\d+([.,]0+)?$/.test(changedTo);
    const form = button?.matches(SUBMIT) && field.name && field.form?.contains(button) ? field.form : null;
    const holder = isPicked ? document.body : form;
    const isDropped = !changedTo && holder && ![...[...holder.querySelectorAll("input")].map((at) => at.value), textOf(holder)].some((text) => bare(text).includes(bare(value)));
    if (isClamped || isDropped) return `${summarize(field)} ${isDropped ? "dropped" : "changed"} its text when it was left, so nothing was pressed`;
  }
}
