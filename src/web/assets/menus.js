// A menu closes on Escape, and as soon as the pointer or the keyboard goes elsewhere.

/** @param {EventTarget | null} kept */
function closeMenusBut(kept) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!(kept instanceof Node && menu.contains(kept))) menu.removeAttribute("open");
  }
}

document.addEventListener("keydown", ({ key }) => {
  const opener = document.querySelector(".menu[open] summary");
  if (key !== "Escape" || !(opener instanceof HTMLElement)) return;
  closeMenusBut(null);
  opener.focus();
});
document.addEventListener("pointerdown", ({ target }) => closeMenusBut(target));
// A press on a menu's own text moves the focus to what holds the menu.
document.addEventListener("focusin", ({ target }) => target === document.querySelector("main") || closeMenusBut(target));
