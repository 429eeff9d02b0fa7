// The drop-down that has the focus, for a person who sees only pictures of the page. With `choice`,
// that option is chosen first.
/** @type {(choice: number | null) => object | null} */
(function (choice) {
  let select = document.activeElement;
  while (select?.shadowRoot?.activeElement) select = select.shadowRoot.activeElement;
  if (!document.hasFocus() || !(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return null;
  const options = [...select.options].map((it) => ({ label: it.label, is_disabled: it.hidden || it.matches(":disabled") }));
  if (choice !== null || (CSS.supports("selector(:open)") && select.matches(":open"))) {
    // This closes the browser's own list. A press on that would land on the page below it.
    select.blur();
    select.focus();
  }
  if (choice !== null && options[choice]?.is_disabled === false) {
    select.selectedIndex = choice;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  }
  return { options, chosen: select.selectedIndex };
});
