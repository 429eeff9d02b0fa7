"""A Dutch bicycle hire replaces its radio buttons with a row of toggle buttons."""
EXPECT = "healed"
MONITOR = {"locale": "nl-NL"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: price, min: 20, max: 40 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: radio, name: Bakfiets }
  - click: { role: button, name: Bereken prijs }
  - read: { css: "#prijs", as: number, into: price }
"""
REFERENCE = STEPS.replace("role: radio", "role: button")
OUTPUTS = {"price": 27.5}
PRICES = {"Stadsfiets": "9,50", "Bakfiets": "27,50", "Tandem": "18,00"}
SCRIPT = """<script>function kies(knop) {
  for (const ander of knop.parentNode.children) ander.ariaPressed = ander == knop;
  knop.form.soort.value = knop.textContent;
}</script>"""


def page(r):
    if r.new:
        buttons = "".join(f"<button type=button aria-pressed=false onclick=kies(this)>{name}</button>" for name in PRICES)
        choice = f"<div class=segmented role=group aria-label=Soort>{buttons}</div><input type=hidden name=soort>{SCRIPT}"
    else:
        radios = "".join(f"<label><input type=radio name=soort value={name}>{name}</label>" for name in PRICES)
        choice = f"<fieldset><legend>Soort</legend>{radios}</fieldset>"
    price = f"<p>Per dag: <b id=prijs>€ {PRICES[r.query['soort']]}</b>" if "soort" in r.query else ""
    return f"<!doctype html><html lang=nl><title>Trapper</title><h1>Fiets huren</h1><form>{choice}<button>Bereken prijs</button></form>{price}"
