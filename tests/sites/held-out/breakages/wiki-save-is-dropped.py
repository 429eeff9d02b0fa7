"""A restyled wiki answers a save with 200 and stores nothing. Its live preview still shows the typed text."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/sandbox"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: body, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/sandbox"
  - fill: { label: Page text, value: "Edited {{ unique }}" }
  - click: { role: button, name: Save page }
  - read: { css: "#published", into: body }
"""
SCRIPT = """<script>source.oninput = () => preview.textContent = source.value;
async function save() {
  const reply = await fetch('/api/pages/sandbox', {method: 'PUT', body: JSON.stringify({text: source.value})});
  document.querySelector('article').textContent = (await reply.json()).text;
}</script>"""


def page(r):
    if r.method == "PUT" and not r.new:
        r.state["text"] = json.loads(r.body)["text"]
    text = r.state.get("text", "Try things out here.")
    if r.method == "PUT":
        return {"text": text}
    return f"""<!doctype html><html lang=en><title>Sandbox - Teamwiki</title><h1>Sandbox</h1>
    <h2>Published</h2><article id={'live-revision' if r.new else 'published'}>{text}</article>
    <h2>Preview</h2><div id=preview class=published-style></div>
    <label for=source>Page text</label><textarea id=source></textarea> <button onclick=save()>Save page</button>{SCRIPT}"""
