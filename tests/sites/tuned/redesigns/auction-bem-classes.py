"""An auction house renames the classes of its lots to BEM, in the records and in their fields."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: lots, count: { min: 3 } }, { output: lots.bid, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Clocks and watches }
  - read: { css: .lot, all: true, fields: { name: { css: .name }, bid: { css: .bid, as: number } }, into: lots }
"""
REFERENCE = STEPS.replace(".lot", ".c-lot").replace(".name", ".c-lot__title").replace(".bid", ".c-lot__price--current")
LOTS = [("Carriage clock", 400, 260), ("Pocket watch", 150, 175), ("Sundial", 90, 40)]
OUTPUTS = {"lots": [{"name": name, "bid": bid} for name, _, bid in LOTS]}
HEAD = "<!doctype html><html lang=en><title>Gavel House</title>"


def page(r):
    if r.path != "/sales/clocks":
        return f"{HEAD}<h1>Current sales</h1><a href=/sales/clocks>Clocks and watches</a>"
    lot, title, guide, current = ("lot", "name", "estimate", "bid")
    if r.new:
        lot, title, guide, current = ("c-lot", "c-lot__title", "c-lot__price c-lot__price--guide", "c-lot__price c-lot__price--current")
    items = "".join(f"""<li class={lot}><h2 class={title}>{name}</h2><p>Estimate <span class="{guide}">£{estimate}</span>
        <p>Current bid <span class="{current}">£{bid}</span>""" for name, estimate, bid in LOTS)
    return f"{HEAD}<h1>Clocks and watches</h1><ol>{items}</ol>"
