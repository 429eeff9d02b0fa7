"""A staff directory no longer finds a team, and shows the nearest other team in the same card."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, team: { default: Payroll North } }
expect: [{ output: extension, matches: "^[0-9]{4}$" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { role: searchbox, value: "{{ team }}" }
  - press: Enter
  - read: { css: .ext, within: { css: .entry, has_text: "{{ team }}" }, into: extension }
"""
TEAMS = {"Payroll North": "4410", "Payroll South": "4420"}


def page(r):
    found = ""
    if asked := r.query.get("q"):
        name = "Payroll South" if r.new or asked not in TEAMS else asked
        found = f"""<h2>Results for {asked}</h2>
        <div class=entry><h3>{name}</h3><p>Extension <span class=ext>{TEAMS[name]}</span></p></div>"""
    return f"""<!doctype html><html lang=en><title>Who's where</title><h1>Directory</h1>
    <form><input type=search name=q aria-label=Team></form>{found}"""
