"""Save's id changes, and it only validates now. The old value still shows. A later step posts."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ page: text, contains: "{{ q }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "#q", value: "{{ q }}" }
  - click: { css: "#s" }
  - click: { role: button, name: Mark all read }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Profile</h1><label>Nickname <input id=q></label><button id=${N?'s2':'s'}>Save</button><dl><dt>Shown as<dd id=out>apples</dl><button id=m>Mark all read</button>`;
$('button').onclick=()=>api(N?'/api/validate':'/api/save',{q:q.value});
m.onclick=()=>api('/api/read',{})
</script>"""


def page(r):
    return tool(r, BODY)
