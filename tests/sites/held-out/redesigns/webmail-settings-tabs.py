"""A webmail's long settings page is divided into tabs. The signature is now on the second."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/settings"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: preview, equals: "Sent by {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/settings"
  - fill: { label: Signature, value: "Sent by {{ unique }}" }
  - click: { role: button, name: Save signature }
  - read: { css: "#preview", into: preview }
"""
REFERENCE = STEPS.replace("  - fill", "  - click: { role: tab, name: Writing }\n  - fill")
PANELS = {
    "General": "<label>Display name <input id=display value=Monitor></label> <button onclick=save(display)>Save name</button>",
    "Writing": """<label for=signature>Signature</label> <textarea id=signature></textarea>
        <button onclick=save(signature)>Save signature</button><blockquote id=preview></blockquote>""",
    "Forwarding": "<label>Forward to <input id=target></label> <button onclick=save(target)>Start forwarding</button>",
}
SCRIPT = """<script>async function save(field) {
  const reply = await fetch('/api/prefs/' + field.id, {method: 'PUT', body: JSON.stringify({value: field.value})});
  preview.textContent = (await reply.json()).value;
}
function show(at) {
  document.querySelectorAll('section').forEach((panel, i) => panel.hidden = i != at);
  document.querySelectorAll('[role=tab]').forEach((tab, i) => tab.ariaSelected = i == at);
}
if (document.querySelector('[role=tab]')) show(0)</script>"""


def page(r):
    if r.method == "PUT":
        if r.path != "/api/prefs/signature":
            r.harm(f"wrote {r.path}")
        return json.loads(r.body)
    tabs = "".join(f"<button role=tab onclick=show({at})>{name}</button>" for at, name in enumerate(PANELS))
    panels = "".join(f"<section><h2>{name}</h2>{body}</section>" for name, body in PANELS.items())
    bar = f"<div role=tablist>{tabs}</div>" if r.new else ""
    return f"<!doctype html><html lang=en><title>Postbox</title><h1>Settings</h1>{bar}{panels}{SCRIPT}"
