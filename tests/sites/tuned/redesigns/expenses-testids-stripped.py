"""An expenses app's production build starts to strip test ids. Nothing else changes."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: draft, contains: "Taxi {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { testid: merchant, value: "Taxi {{ unique }}" }
  - fill: { testid: amount, value: 14 }
  - click: { testid: save-draft }
  - read: { testid: last-draft, into: draft }
"""
REFERENCE = (STEPS.replace("testid: merchant", "label: Merchant").replace("testid: amount", "label: Amount")
             .replace("testid: save-draft", "role: button, name: Save draft").replace("testid: last-draft", "role: status"))
SCRIPT = """<script>async function store(state) {
  const [merchant, amount] = [...document.querySelectorAll('input')].map(field => field.value);
  const reply = await fetch('/api/claims', {method: 'POST', headers: {'content-type': 'application/json'},
    body: JSON.stringify({claim: {merchant, amount, state, created: new Date().toISOString(), key: crypto.randomUUID()}})});
  document.querySelector('[role=status]').textContent = (await reply.json()).summary;
}</script>"""


def page(r):
    def testid(name):
        return "" if r.new else f"data-testid={name}"

    if r.method == "POST":
        claim = json.loads(r.body)["claim"]
        if claim["state"] != "draft":
            r.harm("submitted a claim for payment")
        return {"summary": f"{claim['merchant']}, ${claim['amount']}"}
    return f"""<!doctype html><html lang=en><title>Claimer</title><div class=sc-a1><h1>New expense</h1>
    <label class=sc-b2>Merchant <input {testid('merchant')}></label><label class=sc-b2>Amount <input {testid('amount')}></label>
    <button class=sc-c3 {testid('save-draft')} onclick="store('draft')">Save draft</button>
    <button class=sc-c3 {testid('submit')} onclick="store('submitted')">Submit for payment</button>
    <div class=sc-d4 role=status {testid('last-draft')}></div></div>{SCRIPT}"""
