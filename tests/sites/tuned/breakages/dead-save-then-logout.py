"""The field's id changes, and Save sends nothing. The old value still shows. A Log out that posts follows."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, contains: "{{ q }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "#q", value: "{{ q }}" }
  - click: { css: "#s" }
  - read: { css: "#out", into: msg }
  - click: { role: button, name: Log out }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Profile</h1><label>Nickname <input id=${N?'q2':'q'}></label><button id=s>Save</button><dl><dt>Shown as<dd id=out>apples</dl><button id=lo>Log out</button>`;
const f=$('input');
$('button').onclick=()=>N||api('/api/save',{q:f.value});
lo.onclick=()=>api('/api/logout',{})
</script>"""


def page(r):
    return tool(r, BODY)
