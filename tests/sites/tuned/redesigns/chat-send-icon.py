"""A team chat shows a paper plane for Send, and names the channel in its placeholder. Messages go over a WebSocket."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: lines, contains: "ping {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - wait: { text: Connected }
  - fill: { placeholder: Type a message, value: "ping {{ unique }}" }
  - click: { text: Send }
  - wait: { text: "ping {{ unique }}" }
  - read: { css: "#log p", all: true, into: lines }
"""
REFERENCE = STEPS.replace("Type a message", '"Message #monitoring"').replace("text: Send", "role: button, name: Send")
SCRIPT = """<script>const ws = new WebSocket(`ws://${location.host}/live`);
ws.onopen = () => link.textContent = 'Connected';
ws.onmessage = event => log.insertAdjacentHTML('beforeend', `<p>${JSON.parse(event.data).text}</p>`);
function emit(type) { ws.send(JSON.stringify({type, text: draft.value})); draft.value = '' }</script>"""


def socket(r, text):
    event = json.loads(text)
    if event["type"] != "say":
        r.harm("rang everyone in the channel")
    return event


def page(r):
    hint = "Message #monitoring" if r.new else "Type a message"
    face = "aria-label=Send><svg width=14 height=14><path d='M0 0L14 7L0 14z'/></svg>" if r.new else ">Send"
    return f"""<!doctype html><html lang=en><title>Natter</title><h1>#monitoring</h1><small id=link>Connecting</small>
    <div id=log role=log></div><input id=draft placeholder="{hint}">
    <button onclick="emit('call')" aria-label="Start a call">☎</button><button onclick="emit('say')" {face}</button>{SCRIPT}"""
