"""A removal firm's two-screen quote becomes one form, so its Next button is gone."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/quote"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: price, equals: 510 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/quote"
  - fill: { label: Distance in miles, value: 30 }
  - click: { role: button, name: Next }
  - select: { label: Bedrooms, value: Three }
  - click: { role: button, name: Get my quote }
  - read: { css: .quote-total, as: number, into: price }
"""
REFERENCE = STEPS.replace("  - click: { role: button, name: Next }\n", "")
OUTPUTS = {"price": 510}
HEAD = "<!doctype html><html lang=en><title>Boxed Up Removals</title><h1>Your quote</h1>"
MILES = "<label>Distance in miles <input name=miles></label>"
ROOMS = """<label for=rooms>Bedrooms</label>
<select id=rooms name=rooms><option value=1>One<option value=2>Two<option value=3>Three</select> <button>Get my quote</button>"""


def page(r):
    if r.method == "POST":
        return f"{HEAD}<p>Total: <span class=quote-total>£{int(r.form.get('miles', 0)) * 2 + int(r.form['rooms']) * 150}</span>"
    if r.new:
        return f"{HEAD}<form method=post>{MILES} {ROOMS}</form>"
    if "miles" in r.query:
        return f"{HEAD}<form method=post action=/quote><input type=hidden name=miles value={r.query['miles']}>{ROOMS}</form>"
    return f"{HEAD}<form>{MILES} <button>Next</button></form>"
