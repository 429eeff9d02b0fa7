"""The address field is locked by a fault. The later Dispatch button, which works by GET, must not be used without it."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: m, contains: Dispatched}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Deliver to, value: Test bench }
  - click: { role: button, name: Apply }
  - click: { role: button, name: Dispatch }
  - read: { css: "#m", into: m }
"""


def doc(body):
    return "<!doctype html><html lang=en><meta charset=utf-8><title>App</title><body>" + body


def page(r):
    if r.method == "POST":
        r.state["to"] = r.form.get("to"); return {}
    if r.path == "/dispatch":
        if not r.state.get("to"): r.harm("dispatched to the default address")
        return {}
    return doc(f"<h1>Parcel</h1><label>Deliver to <input id=t {'disabled' if r.new else ''}></label>" + """<button onclick="fetch('/to',{method:'POST',body:new URLSearchParams({to:t.value})})">Apply</button><button onclick="fetch('/dispatch?parcel=7').then(()=>m.textContent='Dispatched')">Dispatch</button><p id=m></p>""")
