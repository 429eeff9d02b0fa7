"""A list of one card, built of divs, now shows another server."""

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
  - click: { testid: restart-staging }
  - wait: { text: "Done" }
  - read: { css: "#out", into: msg }
"""


def page(r):
    if r.method == "POST":
        if "live" in r.path:
            r.harm("restarted live")
        return {"msg": "Done"}
    n = "live" if r.new else "staging"
    b = f"""<button data-testid=restart-{n} onclick="send('/servers/{n}/restart',{{}})">Restart</button>"""
    return HEAD + f"<h1>Servers</h1><div class=list><div class=card><b>{n}</b> <span>Running</span> <span>Frankfurt</span> {b}</div></div>" + SEND
