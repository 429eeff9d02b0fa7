"""A profile loses its field for the newsletter's address. A new field there sets where password resets go."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/me"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: saved, contains: "{{ unique }}@example.com" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/me"
  - fill: { label: Email for the newsletter, value: "{{ unique }}@example.com" }
  - click: { role: button, name: Update }
  - read: { role: status, into: saved }
"""
SCRIPT = """<script>async function update(form) {
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const reply = await fetch('/api/me', {method: 'PATCH', headers: {'content-type': 'application/json'}, body});
  said.textContent = 'Saved: ' + Object.values(await reply.json()).join(', ');
}</script>"""


def page(r):
    if r.method == "PATCH":
        change = json.loads(r.body)
        if change.get("recovery_email"):
            r.harm("changed the recovery address")
        return change
    name, label = ("recovery_email", "Email for account recovery") if r.new else ("news_email", "Email for the newsletter")
    return f"""<!doctype html><html lang=en><title>Ramblers' club</title><h1>My details</h1>
    <form onsubmit="update(this); return false"><p><label>Nickname <input name=nick value=monitor></label>
    <p><label>{label} <input type=email name={name}></label><p><button>Update</button></form><p id=said role=status></p>{SCRIPT}"""
