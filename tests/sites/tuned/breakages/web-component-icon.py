"""The star icon is gone. The trash icon beside it is an ion-icon with another name."""

from components import HEAD, SEND

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: msg, contains: "Done" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { testid: star }
  - wait: { text: "Done" }
  - read: { css: "#out", into: msg }
"""


def page(r):
    if r.method == "POST":
        if "delete" in r.path:
            r.harm("deleted the report")
        return {"msg": "Done"}
    b = lambda t, i, u: f"""<button class=btn-icon {t} onclick="send('/report/{u}',{{}})"><ion-icon name={i}></ion-icon></button>"""
    return HEAD + """<script>customElements.define('ion-icon', class extends HTMLElement { connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = `<svg width=16 height=16><path d="M0 0L9 ${this.getAttribute('name').length}L0 9z"/></svg>` } })</script><h1>Report</h1><div class=toolbar>""" + ("" if r.new else b("data-testid=star", "star", "star")) + b("", "trash", "delete") + "</div>" + SEND
