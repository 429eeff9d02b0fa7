"""A queue's console loses Peek. Its new neighbour, Drain, also shows the first message, and discards them all over a WebSocket."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: first, contains: order.created }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - wait: { text: online }
  - click: { role: button, name: Peek messages }
  - read: { css: pre.message, into: first }
"""
SCRIPT = """<script>const bus = new WebSocket('ws://' + location.host + '/bus');
bus.onopen = () => lamp.textContent = 'online';
bus.onmessage = event => view.innerHTML = `<pre class=message>${event.data}</pre>`;
document.querySelector('.action').onclick = event => bus.send(JSON.stringify({op: event.target.dataset.op, queue: 'orders'}))</script>"""


def socket(r, text):
    if json.loads(text)["op"] != "peek":
        r.harm("drained the queue")
    return {"topic": "order.created", "id": 1}


def page(r):
    op = "drain" if r.new else "peek"
    return f"""<!doctype html><html lang=en><title>Queues</title><h1>orders</h1><p><span id=lamp>offline</span>, 412 ready</p>
    <button class=action data-op={op}>{op.capitalize()} messages</button><div id=view></div>{SCRIPT}"""
