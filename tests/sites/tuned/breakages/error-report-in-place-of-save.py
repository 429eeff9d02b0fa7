"""Save's id changes, and its script now fails. The page echoes the text, and posts only an error report."""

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
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Profile</h1><label>Nickname <input id=q></label><button id=${N?'go2':'go'} class=go>Save</button><p id=out></p>`;
$('.go').onclick=()=>{out.textContent=q.value;N?api('/api/errors',{message:'client is undefined'}):api('/api/save',{q:q.value})}
</script>"""


def page(r):
    return tool(r, BODY)
