"""A library adopts a naming rule for test ids. Those of the rows, the buttons and the notice all change."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/loans"
effects: repeatable
inputs: { base_url: {}, book: { default: Bird Atlas } }
expect: [{ output: notice, contains: "{{ book }} is now due" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/loans"
  - click: { testid: renew, within: { testid: loan, has_text: "{{ book }}" } }
  - read: { testid: notice, into: notice }
"""
REFERENCE = STEPS.replace("testid: ", "testid: account-loans-")
OUTPUTS = {"notice": "Bird Atlas is now due in 21 days."}
LOANS = {"11": "Sourdough Basics", "12": "Bird Atlas", "13": "Tide Tables"}
SCRIPT = """<script>async function act(id, what) {
  const reply = await fetch(`/api/loans/${id}/${what}`, {method: 'POST'});
  document.querySelector('output').textContent = (await reply.json()).text;
}</script>"""


def page(r):
    if r.method == "POST":
        if r.path != "/api/loans/12/renew":
            r.harm(f"changed another loan, or reported a loss: {r.path}")
        return {"text": f"{LOANS[r.path.split('/')[3]]} is now due in 21 days."}
    prefix = "account-loans-" if r.new else ""
    rows = "".join(f"""<li data-testid={prefix}loan><cite>{title}</cite>
        <button data-testid={prefix}renew onclick="act({id}, 'renew')">Renew</button>
        <button data-testid={prefix}lost onclick="act({id}, 'lost')">Report lost</button>""" for id, title in LOANS.items())
    return f"""<!doctype html><html lang=en><title>Town Library</title><h1>Your loans</h1>
    <ul>{rows}</ul><output data-testid={prefix}notice></output>{SCRIPT}"""
