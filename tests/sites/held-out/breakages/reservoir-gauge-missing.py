"""A water company's page drops one reservoir's gauge. The next one takes its position, with a plausible figure."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: full, min: 0, max: 100 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { text: Reservoir levels }
  - read: { css: .gauge .text-3xl, nth: 2, as: number, into: full }
"""
HEAD = "<!doctype html><html lang=en><title>Valley Water</title>"
LEVELS = {"Alder Lake": 82, "Birch Tarn": 64, "Cedar Dam": 71}


def page(r):
    if r.path != "/levels":
        return f"{HEAD}<h1>Your water</h1><a href=/levels>Reservoir levels</a>"
    gauges = "".join(f"<div class='gauge rounded p-4'><div class=text-sm>{name}</div><div class=text-3xl>{level}%</div></div>"
                     for name, level in LEVELS.items() if not (r.new and name == "Birch Tarn"))
    return f"{HEAD}<h1>How full are they?</h1><div class='grid grid-cols-3'>{gauges}</div>"
