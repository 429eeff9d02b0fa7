"""A pension portal becomes a single-page app, and the link to the forecast becomes a button that routes."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: monthly, min: 100 }, { page: url, contains: /forecast }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: View forecast }
  - wait: { role: heading, name: Your forecast }
  - read: { css: "[data-field=monthly]", as: number, into: monthly }
"""
REFERENCE = STEPS.replace("role: link", "role: button")
OUTPUTS = {"monthly": 1184}
VIEWS = {
    "/forecast": "<h1>Your forecast</h1><p>At 67 you could get <b data-field=monthly>$1,184</b> a month.",
    "/contributions": "<h1>Your contributions</h1><p>You pay in <b data-field=paid>$310</b> a month.",
}
ROUTER = """<script>async function go(path) {
  history.pushState(null, '', path);
  app.innerHTML = (await (await fetch('/views' + path)).json()).html;
}</script>"""


def page(r):
    if r.path.startswith("/views/"):
        return {"html": VIEWS[r.path.removeprefix("/views")]}
    control = """<button class="ds-btn" onclick="go('/{0}')">View {0}</button>""" if r.new else "<a href=/{0}>View {0}</a>"
    home = f"<h1>Your pension</h1><p>Pot value: $84,200</p>{control.format('contributions')} {control.format('forecast')}"
    return f"<!doctype html><html lang=en><title>Evergreen</title><div id=app>{VIEWS.get(r.path, home)}</div>{ROUTER if r.new else ''}"
