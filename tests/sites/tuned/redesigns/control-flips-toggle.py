"""Only the figure's id changes. The skill switches a flag on, reads it, and switches it off by the same button."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Enabled }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Toggle }
  - wait: 300ms
  - read: { css: "#a", into: msg }
  - click: { role: button, name: Toggle }
"""
REFERENCE = STEPS.replace("#a", "#a2")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Flags</h1><dl><dt>Beta banner<dd id=${N?'a2':'a'}></dl><button>Toggle</button>`;
const dr=on=>$('dd').textContent=on?'Enabled':'Disabled';
dr(ST.on);
$('button').onclick=()=>api('/api/toggle',{}).then(r=>dr(r.on))
</script>"""


def page(r):
    if r.path == "/api/toggle":
        r.state["on"] = not r.state.get("on")
        return {"on": r.state["on"]}
    return tool(r, BODY)
