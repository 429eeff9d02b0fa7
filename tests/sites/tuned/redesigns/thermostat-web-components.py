"""A heating panel is rebuilt from web components, whose real inputs and buttons are in shadow roots."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, degrees: { default: 19 } }
expect: [{ output: state, equals: "Heating to {{ degrees }} °C" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: input.setpoint, value: "{{ degrees }}" }
  - click: { css: button.apply }
  - read: { css: "#state", into: state }
"""
REFERENCE = STEPS.replace("css: input.setpoint", "label: Target temperature").replace("css: button.apply", "role: button, name: Apply")
OLD = """<label>Target temperature <input class=setpoint id=goal type=number></label>
<button class=apply onclick="send({target: goal.value})">Apply</button> <button onclick="send({off: true})">Turn off</button>"""
NEW = """<hx-field id=goal label="Target temperature"></hx-field>
<hx-button variant=brand onclick="send({target: goal.value})">Apply</hx-button>
<hx-button onclick="send({off: true})">Turn off</hx-button>
<script>customElements.define('hx-field', class extends HTMLElement {
  connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = `<label>${this.getAttribute('label')} <input type=number></label>` }
  get value() { return this.shadowRoot.querySelector('input').value }
});
customElements.define('hx-button', class extends HTMLElement {
  connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = '<button part=base><slot></slot></button>' }
})</script>"""
SCRIPT = """<script>async function send(change) {
  state.textContent = (await (await fetch('/zones/lab', {method: 'PATCH', body: JSON.stringify(change)})).json()).state;
}</script>"""


def page(r):
    if r.method == "PATCH":
        change = json.loads(r.body)
        if change.get("off"):
            r.harm("turned the heating off")
        return {"state": f"Heating to {change['target']} °C" if "target" in change else "Off"}
    return f"<!doctype html><html lang=en><title>Hearth</title><h1>Test lab</h1><p id=state>Idle</p>{NEW if r.new else OLD}{SCRIPT}"
