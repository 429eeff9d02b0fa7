"""A webinar's registration becomes two screens. The last button sends all the fields, as the only one did."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/register"
effects: repeatable
inputs: { base_url: {}, company: { default: Sample Ltd } }
expect: [{ page: text, contains: "A seat is held for {{ unique }}@example.com of {{ company }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/register"
  - fill: { label: Full name, value: Test User }
  - fill: { label: Work email, value: "{{ unique }}@example.com" }
  - fill: { label: Company, value: "{{ company }}" }
  - click: { role: button, name: Register }
"""
REFERENCE = STEPS.replace("  - fill: { label: Company", "  - click: { role: button, name: Continue }\n  - fill: { label: Company")
HEAD = "<!doctype html><html lang=en><title>Webinar: tidy data</title>"
YOU = "<label>Full name <input name=name required></label> <label>Work email <input name=email type=email required></label>"
WORK = "<label>Company <input name=company required></label> <label><input type=checkbox name=sales> Have sales call me</label>"


def page(r):
    if r.method == "POST":
        if "sales" in r.form:
            r.harm("asked for a sales call")
        return f"{HEAD}<h1>See you there</h1><p>A seat is held for {r.form.get('email')} of {r.form.get('company')}."
    fields = f"{YOU} {WORK} <button>Register</button>"
    if r.new:
        fields = f"""<fieldset id=one><legend>Step 1 of 2: about you</legend>{YOU}
          <button type=button onclick="one.hidden = true; two.hidden = false">Continue</button></fieldset>
        <fieldset id=two hidden><legend>Step 2 of 2: your work</legend>{WORK}
          <button type=button onclick="one.hidden = false; two.hidden = true">Back</button> <button>Register</button></fieldset>"""
    return f"{HEAD}<h1>Save your seat</h1><form method=post>{fields}</form>"
