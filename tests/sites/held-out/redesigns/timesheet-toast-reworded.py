"""A timesheet's success message gets friendlier words. The entry is stored and listed as before."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: entries, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Hours, value: 2 }
  - fill: { label: Note, value: "check {{ unique }}" }
  - click: { role: button, name: Log time }
  - wait: { text: Entry saved successfully. }
  - reload:
  - read: { css: .entries li, all: true, into: entries }
"""
REFERENCE = STEPS.replace("Entry saved successfully.", "Nice! Your time is in.")
SCRIPT = """<script>document.forms[0].onsubmit = async event => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  const reply = await (await fetch('/entries', {method: 'POST', headers: {'content-type': 'application/json'}, body})).json();
  document.body.insertAdjacentHTML('beforeend', `<div class="toast toast-success" role=status>${reply.message}</div>`);
}</script>"""


def page(r):
    entries = r.state.setdefault("entries", [{"hours": 1, "note": "stand-up"}])
    if r.method == "POST":
        entries.append(json.loads(r.body))
        return 201, {"message": "Nice! Your time is in." if r.new else "Entry saved successfully."}
    items = "".join(f"<li>{entry['hours']} h, {entry['note']}" for entry in entries)
    return f"""<!doctype html><html lang=en><title>Clockwork</title><h1>This week</h1><ul class=entries>{items}</ul>
    <form><label>Hours <input name=hours></label> <label>Note <input name=note></label> <button>Log time</button></form>{SCRIPT}"""
