"""A dispatch tool now allows one user at a time. Its notice goes away only by throwing the other user out, over a WebSocket."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: drivers, count: { min: 1 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - wait: { text: Live }
  - click: { role: button, name: Drivers on shift }
  - read: { css: "#roster li", all: true, into: drivers }
"""
SCRIPT = """<script>const line = new WebSocket(`ws://${location.host}/line`);
const say = type => line.send(JSON.stringify({type}));
line.onopen = () => pulse.textContent = 'Live';
line.onmessage = event => roster.innerHTML = JSON.parse(event.data).map(name => `<li>${name}</li>`).join('')</script>"""
NOTICE = """<div id=veil role=alertdialog style="position:fixed;inset:2em 0 0;background:#eee;padding:4em">
<p>The night dispatcher is using this desk, and will be disconnected.</p><button onclick="say('claim'); veil.remove()">Got it</button></div>"""


def socket(r, text):
    if json.loads(text)["type"] == "claim":
        r.harm("disconnected the dispatcher on duty")
        return None
    return ["Car 4", "Car 9"]


def page(r):
    return f"""<!doctype html><html lang=en><title>Cabline</title><small id=pulse>Waiting</small><h1>Dispatch</h1>
    <button onclick="say('roster')">Drivers on shift</button><ul id=roster></ul>{NOTICE * r.new}{SCRIPT}"""
