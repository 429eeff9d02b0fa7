"""Save's id changes, and its write gets a 403. The old value still shows. A Log out that posts follows."""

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
root.innerHTML=`<h1>Profile</h1><label>Nickname <input id=q></label><button id=${N?'s2':'s'}>Save</button><dl><dt>Shown as<dd id=out>apples</dl><button id=lo>Log out</button>`;
const f=$('input');
$('button').onclick=()=>api('/api/save',{q:f.value});
lo.onclick=()=>api('/api/logout',{})
</script>"""


def page(r):
    if r.new and r.path == "/api/save": return 403, {"error": "forbidden"}
    return tool(r, BODY)
