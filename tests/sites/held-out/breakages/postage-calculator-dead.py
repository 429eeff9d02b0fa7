"""A postage calculator's script throws, so no price appears. The advertised starting price is still beside it."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: price, min: 1, max: 50 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Weight in grams, value: 900 }
  - click: { role: button, name: Get price }
  - read: { css: "#quote .price", as: number, into: price }
"""
SCRIPT = """<script>async function price() {
  const {rate} = await (await fetch('/rates?g=' + grams.value)).json();
  quote.innerHTML = `Price: <span class=price>$${rate.total.toFixed(2)}</span>`;
}</script>"""


def page(r):
    if r.path == "/rates":
        return {"rates": []} if r.new else {"rate": {"total": 7.8}}
    teaser = "<p class=teaser>Prices from: <span class=price>$3.20</span></p>" if r.new else ""
    return f"""<!doctype html><html lang=en><title>Stampede</title><h1>What will it cost?</h1>
    <label>Weight in grams <input id=grams></label> <button onclick=price()>Get price</button><p id=quote></p>{teaser}{SCRIPT}"""
