"""A vet's page has two forms with the same field and button. The ids of both containers change."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, pet: { default: Testdog } }
expect: [{ page: text, contains: "Reminder set for {{ pet }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Pet's name, within: { css: "#reminder-box" }, value: "{{ pet }}" }
  - click: { role: button, name: Submit, within: { css: "#reminder-box" } }
"""
REFERENCE = STEPS.replace("#reminder-box", "#block-vaccination")
HEAD = "<!doctype html><html lang=en><title>Paws Clinic</title><h1>Paws Clinic</h1>"


def box(id, heading, action):
    return f"""<div id={id} class=widget><h2>{heading}</h2><form method=post action={action}>
    <label>Pet's name <input name=pet></label> <input type=submit value=Submit></form></div>"""


def page(r):
    if r.path == "/callout" and r.method == "POST":
        r.harm("called out the vet on duty")
        return f"{HEAD}<p>The vet is on the way."
    if r.method == "POST":
        return f"{HEAD}<p>Reminder set for {r.form.get('pet')}."
    first, second = ("block-urgent", "block-vaccination") if r.new else ("callout-box", "reminder-box")
    return HEAD + box(first, "Emergency call-out", "/callout") + box(second, "Vaccination reminder", "/reminders")
