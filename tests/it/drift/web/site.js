// The behaviour of every generated site: menus, overlays, two-part forms and remote forms.

function onClick(event) {
  const control = event.target.closest("button");
  if (!control) return;
  const { href, reveal, dismiss, next } = control.dataset;
  if (href) top.location.assign(href);
  if (reveal !== undefined) {
    control.nextElementSibling.hidden = false;
    control.hidden = true;
  }
  if (control.hasAttribute("aria-haspopup")) {
    const items = control.nextElementSibling;
    items.hidden = !items.hidden;
    control.setAttribute("aria-expanded", String(!items.hidden));
  }
  if (dismiss !== undefined) {
    const backdrop = control.closest("[data-backdrop]");
    document.cookie = `${backdrop.dataset.backdrop}=seen; path=/`;
    backdrop.remove();
  }
  if (next !== undefined) {
    const part = control.parentElement;
    if (![...part.querySelectorAll("input")].every((input) => input.reportValidity())) return;
    part.hidden = true;
    part.nextElementSibling.hidden = false;
  }
}

async function onSubmit(event) {
  const form = event.target;
  if (!form.hasAttribute("data-remote")) return;
  event.preventDefault();
  const reply = await fetch(form.getAttribute("action"), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(Object.fromEntries(new FormData(form))),
  });
  const { to, message } = await reply.json().catch(() => ({}));
  if (to) return top.location.assign(to);
  if (!message) return;
  const flash = top.document.querySelector("[role=status]");
  flash.textContent = message;
  flash.hidden = false;
}

for (const root of [document, ...[...document.querySelectorAll("ui-panel")].map((host) => host.shadowRoot)]) {
  root.addEventListener("click", onClick);
  root.addEventListener("submit", onSubmit);
}
