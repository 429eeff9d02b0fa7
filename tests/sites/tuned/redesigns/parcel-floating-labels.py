"""A parcel tracker's placeholders become floating labels, after an audit of accessibility."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, parcel: { default: PX0001 } }
expect: [{ output: state, equals: Delivered }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Tracking number, value: "{{ parcel }}" }
  - fill: { placeholder: ZIP code, value: "00501" }
  - press: Enter
  - read: { css: .step.current, into: state }
"""
REFERENCE = STEPS.replace("placeholder:", "label:")
HEAD = "<!doctype html><html lang=en><title>Parcelhop</title><h1>Track a parcel</h1>"


def field(r, name, words):
    if r.new:
        return f"<div class=form-floating><input id=fl-{name} name={name} placeholder=' '><label for=fl-{name}>{words}</label></div>"
    return f"<input name={name} placeholder='{words}'>"


def page(r):
    if r.query == {"no": "PX0001", "zip": "00501"}:
        return f"{HEAD}<div class=step>Collected</div><div class=step>In transit</div><div class='step current'>Delivered</div>"
    return f"""{HEAD}{'<p>No such parcel.' if r.query else ''}
    <form>{field(r, 'no', 'Tracking number')}{field(r, 'zip', 'ZIP code')}<button>Track</button></form>"""
