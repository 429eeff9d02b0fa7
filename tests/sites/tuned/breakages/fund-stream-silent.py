"""A Swedish fund's stream of prices has gone silent. The page shows only yesterday's close, in the same style."""
EXPECT = "unhealed"
MONITOR = {"locale": "sv-SE"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: price, min: 50, max: 500 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Norden Index }
  - read: { testid: kurs-senast, as: number, into: price }
"""
HEAD = "<!doctype html><html lang=sv><title>Fondtorget</title>"
SCRIPT = """<script>const feed = new WebSocket(`ws://${location.host}/kurser`);
feed.onopen = () => feed.send('norden');
feed.onmessage = event => ruta.innerHTML = `<span>Senast</span> <b class=kurs data-testid=kurs-senast>${event.data} kr</b>`</script>"""


def socket(r, text):
    return None if r.new else "214,60"


def page(r):
    if r.path != "/norden":
        return f"{HEAD}<h1>Fonder</h1><a href=/norden>Norden Index</a>"
    return f"""{HEAD}<h1>Norden Index</h1>
    <div id=ruta><span>Stängning i går</span> <b class=kurs data-testid=kurs-stangning>212,10 kr</b></div>{SCRIPT}"""
