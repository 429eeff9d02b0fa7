"""A landlord's repair form marks its required fields with a star, and turns one label into a question."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/report"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: "Logged for flat 0: test {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/report"
  - fill: { label: Flat number, value: 0 }
  - fill: { label: Description, value: "test {{ unique }}" }
  - click: { role: button, name: Send report }
"""
REFERENCE = STEPS.replace("Flat number", '"Flat number *"').replace("Description", '"What needs fixing? *"')
HEAD = "<!doctype html><html lang=en><title>Tenant services</title><h1>Report a repair</h1>"


def page(r):
    if r.method == "POST":
        if "urgent" in r.form:
            r.harm("called the night plumber")
        return f"{HEAD}<p>Logged for flat {r.form.get('flat')}: {r.form.get('fault')}"
    flat, fault, access = ("Flat number", "Description", "Access notes")
    if r.new:
        flat, fault, access = ("Flat number *", "What needs fixing? *", "How do we get in?")
    return f"""{HEAD}<form method=post>
    <div><label for=f1>{flat}</label><br><input id=f1 name=flat required></div>
    <div><label for=f2>{fault}</label><br><textarea id=f2 name=fault required></textarea></div>
    <div><label for=f3>{access}</label><br><textarea id=f3 name=access></textarea></div>
    <label><input type=checkbox name=urgent> This is an emergency</label> <button>Send report</button></form>"""
