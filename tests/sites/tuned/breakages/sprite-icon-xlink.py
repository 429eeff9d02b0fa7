"""The star icon is gone. The trash icon beside it differs only in its xlink:href."""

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
    b = lambda t, i, u: f"""<button {t} onclick="send('/report/{u}',{{}})"><svg class=icon width=16 height=16><use xlink:href="#{i}"/></svg></button>"""
    return HEAD + "<svg hidden><symbol id=star><path d='M0 0L9 9L0 9z'/></symbol><symbol id=trash><path d='M0 0L9 0L9 9z'/></symbol></svg><h1>Report</h1><div class=toolbar>" + ("" if r.new else b("data-testid=star", "star", "star")) + b("", "trash", "delete") + "</div>" + SEND
