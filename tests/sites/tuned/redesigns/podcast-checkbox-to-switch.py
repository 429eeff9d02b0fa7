"""A podcast host replaces the checkboxes of a form with switches, and shortens the button's words."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/show"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: "Transcripts: on" }, { page: text, contains: "Adverts: off" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/show"
  - check: { role: checkbox, name: Generate transcripts }
  - click: { role: button, name: Save changes }
"""
REFERENCE = STEPS.replace("role: checkbox", "role: switch").replace("Save changes", "Save")
HEAD = "<!doctype html><html lang=en><title>Castaway</title><h1>Show settings</h1>"
SCRIPT = """<script>function flip(knob) {
  const field = knob.nextElementSibling;
  field.disabled = !field.disabled;
  knob.ariaChecked = !field.disabled;
}</script>"""


def page(r):
    if r.method == "POST":
        if "ads" in r.form:
            r.harm("put adverts in the show")
        return f"{HEAD}<p>Transcripts: {r.form.get('transcripts', 'off')}<p>Adverts: {r.form.get('ads', 'off')}"
    rows = ""
    for name, words in (("ads", "Insert adverts"), ("transcripts", "Generate transcripts")):
        if r.new:
            rows += f"""<div><label for=sw-{name}>{words}</label> <button type=button id=sw-{name} role=switch aria-checked=false
                style="width:36px;height:20px" onclick=flip(this)></button><input type=hidden name={name} value=on disabled></div>"""
        else:
            rows += f"<div><label><input type=checkbox name={name}> {words}</label></div>"
    return f"{HEAD}<form method=post>{rows}<button>{'Save' if r.new else 'Save changes'}</button></form>{SCRIPT}"
