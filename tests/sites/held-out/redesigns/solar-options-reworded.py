"""A solar portal rewords the options of its period list, and its label. The options' values stay."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: energy, min: 50, max: 200 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Period, value: Last 7 days }
  - read: { css: "#yield", as: number, into: energy }
"""
REFERENCE = STEPS.replace("Period", "Time range").replace("Last 7 days", "Past week")
OUTPUTS = {"energy": 96.4}
YIELDS = {"1d": 12.9, "7d": 96.4, "30d": 402.7}
SCRIPT = """<script>async function draw() {
  document.getElementById('yield').textContent = (await (await fetch('/api/yield?range=' + range.value)).json()).kwh + ' kWh';
}
draw()</script>"""


def page(r):
    if r.path == "/api/yield":
        return {"kwh": YIELDS[r.query["range"]]}
    words = ["Past day", "Past week", "Past month"] if r.new else ["Last 24 hours", "Last 7 days", "Last 30 days"]
    options = "".join(f"<option value={value}>{text}" for value, text in zip(YIELDS, words))
    return f"""<!doctype html><html lang=en><title>Sunmeter</title><h1>Barn roof</h1>
    <label for=range>{'Time range' if r.new else 'Period'}</label> <select id=range onchange=draw()>{options}</select>
    <p>Generated: <strong id=yield></strong></p>{SCRIPT}"""
