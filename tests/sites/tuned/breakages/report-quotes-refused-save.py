"""Save's id changes, and it posts to a new address that answers 403. A report that quotes the text succeeds."""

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
$('.go').onclick=async()=>{out.textContent=q.value;await api(N?'/api/v2/save':'/api/save',{q:q.value});N&&api('/api/log',{text:q.value})}
</script>"""


def page(r):
    if r.path == "/api/v2/save": return 403, {"error": "forbidden"}
    return tool(r, BODY)
