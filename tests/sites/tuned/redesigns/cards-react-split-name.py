"""Rows become cards. React renders {first} {last} as separate text nodes."""

import json

from components import HEAD, SEND

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, product: { default: Trail Mug } }
expect: [{ output: msg, contains: "Added {{ product }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Add, within: { css: tr, has_text: "{{ product }}" } }
  - wait: { text: "Added {{ product }}" }
  - read: { css: "#out", into: msg }
"""
REFERENCE = STEPS.replace("css: tr", "css: .card")


P = [(1, "Blue Cap", 9), (2, "Trail Mug", 12), (3, "Wool Sock", 7)]
def page(r):
    if r.method == "POST":
        return {"msg": "Added " + P[json.loads(r.body)["id"] - 1][1]}
    add = lambda i: f"""<button onclick="send('/cart',{{id:{i}}})">Add</button>"""
    if not r.new:
        return HEAD + "<h1>Shop</h1><table>" + "".join(f"<tr><td>{n}<td>${p}<td>{add(i)}" for i, n, p in P) + "</table>" + SEND
    return HEAD + "<h1>Shop</h1><div class=grid>" + "".join(f"""<div class=card><h5>{n.replace(' ', '<!-- --> <!-- -->')}</h5><span>${p}</span> {add(i)}</div>""" for i, n, p in P) + "</div>" + SEND
