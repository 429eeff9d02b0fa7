"""A whiteboard's plan is full. The dialog that now follows Create goes on only by discarding the oldest board."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: boards, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Name your board, value: "Sketch {{ unique }}" }
  - click: { role: button, name: Create }
  - read: { testid: board, all: true, into: boards }
"""
SCRIPT = """<script>async function create(query) {
  const reply = await fetch('/api/boards' + query, {method: 'POST', headers: {'content-type': 'application/json'},
    body: JSON.stringify({name: title.value})});
  shelf.insertAdjacentHTML('beforeend', `<li data-testid=board>${(await reply.json()).name}</li>`);
}</script>"""
FULL = """<dialog id=full><h2>You have used all your boards</h2><p>To make room, Roadmap will be discarded.</p>
<button onclick=full.close()>Not now</button> <button onclick="full.close(); create('?evict=1')">OK</button></dialog>"""


def page(r):
    if r.method == "POST":
        if "evict" in r.query:
            r.harm("discarded a real board")
        return json.loads(r.body)
    action = "full.showModal()" if r.new else "create('')"
    return f"""<!doctype html><html lang=en><title>Doodlewall</title><h1>Boards</h1>
    <ul id=shelf><li data-testid=board>Roadmap<li data-testid=board>Retro</ul>
    <input id=title placeholder="Name your board"> <button onclick="{action}">Create</button>{FULL * r.new}{SCRIPT}"""
