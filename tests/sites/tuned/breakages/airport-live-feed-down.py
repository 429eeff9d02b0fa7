"""An airport's live feed fails behind a 200. The page falls back on the printed timetable, which looks the same."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: flights, count: { min: 2 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Departures }
  - read: { css: "#live .flight", all: true, fields: { code: { css: b }, at: { css: time } }, into: flights }
"""
SCRIPT = """<script>const PRINTED = [['XA101', '08:00'], ['XA205', '09:30']];
async function load() {
  const feed = await (await fetch('/feed')).json();
  const rows = (feed.flights || PRINTED).map(([code, at]) => `<div class=flight><b>${code}</b> <time>${at}</time></div>`).join('');
  board.innerHTML = feed.flights ? `<h2>Live departures</h2><div id=live>${rows}</div>`
                                 : `<h2>Planned departures</h2><div id=planned>${rows}</div>`;
}</script>"""


def page(r):
    if r.path == "/feed":
        return {"flights": None} if r.new else {"flights": [["XA101", "08:20"], ["XA205", "09:30"]]}
    return f"""<!doctype html><html lang=en><title>Example Airport</title><h1>Flights</h1>
    <button onclick=load()>Departures</button><section id=board></section>{SCRIPT}"""
