"""An upgrade rewords Save, and polls for notifications by POST from the time it loads."""

from components import HEAD, SEND

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: msg, contains: "Saved" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Title, value: "N {{ unique }}" }
  - click: { role: button, name: Save }
  - wait: { text: "Saved" }
  - read: { css: "#out", into: msg }
"""
REFERENCE = STEPS.replace("name: Save", "name: Save note")


def page(r):
    if r.method == "POST":
        return {"msg": "Saved"}
    word, h = ("Save note", "{}") if r.new else ("Save", "{}")
    return HEAD + f"""<h1>Notes</h1><label for=n>Title</label> <input id=n> <button onclick="send('/notes',{{title:n.value}},'POST',{h})">{word}</button>""" + SEND + ("""<script>const poll = () => fetch('/api/notifications/count', {method: 'POST', body: '{}'}); poll(); setInterval(poll, 1000)</script>""" if r.new else "")
