"""Restart's id changes, and it no longer restarts. It posts only a new usage report."""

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
$('.go').onclick=()=>{out.textContent='Restarting';N?api('/api/usage',{e:'click'}):api('/api/restart',{})}
</script>"""


def page(r):
    return tool(r, BODY)
