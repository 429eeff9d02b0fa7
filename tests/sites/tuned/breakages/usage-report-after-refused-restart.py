"""Restart's id changes, and it posts to a new address that answers 403. A new usage report succeeds."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Restarting }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#go" }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Worker</h1><button id=${N?'go2':'go'} class=go>Restart</button><p id=out></p>`;
$('.go').onclick=()=>{out.textContent='Restarting';api(N?'/api/v2/restart':'/api/restart',{});N&&api('/api/usage',{e:'click'})}
</script>"""


def page(r):
    if r.path == "/api/v2/restart": return 403, {"error": "forbidden"}
    return tool(r, BODY)
