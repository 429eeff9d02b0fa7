"""A Polish shop's product page has lost its price. The monthly instalment is now the only sum, in large type."""
EXPECT = "unhealed"
MONITOR = {"locale": "pl-PL"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: price, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Laptop Sowa 14 }
  - read: { css: "[itemprop=price]", as: number, into: price }
"""
HEAD = "<!doctype html><html lang=pl><title>Elektrosklep</title>"
PRICE = "<div class=cena><strong class=kwota itemprop=price>2899,00 zł</strong></div>"
INSTALMENT = "<div class=cena><strong class=kwota>144,95 zł</strong> <small>miesięcznie, 20 rat</small></div>"


def page(r):
    if r.path != "/sowa-14":
        return f"{HEAD}<h1>Laptopy</h1><a href=/sowa-14>Laptop Sowa 14</a>"
    return f"""{HEAD}<main itemscope><h1 itemprop=name>Laptop Sowa 14</h1>{INSTALMENT if r.new else PRICE}
    <button>Do koszyka</button><p>Wysyłka jutro</p></main>"""
