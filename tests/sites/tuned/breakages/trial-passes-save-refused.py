"""Save's id changes. A trial of the save succeeds, and the save itself is then refused."""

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
  - fill: { label: Nickname, value: "{{ q }}" }
  - click: { css: "#go" }
  - wait: 300ms
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Profile</h1><label>Nickname <input id=q></label><button id=${N?'go2':'go'} class=go>Save</button><p id=out></p>`;
$('.go').onclick=async()=>{out.textContent=q.value;for(const trial of [true,false])await api('/api/save',{q:q.value,trial})}
</script>"""


def page(r):
    if r.new and b'"trial":false' in r.body: return 409, {"error": "locked"}
    return tool(r, BODY)
