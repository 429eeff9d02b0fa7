"""Sync's id changes, and it sends nothing. The next button now posts a usage report."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Sync requested }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#go" }
  - click: { role: button, name: Details }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Calendar</h1><button id=${N?'go2':'go'} class=go>Sync</button><button id=d>Details</button><p id=out hidden></p>`;
$('.go').onclick=()=>{out.textContent='Sync requested';N||api('/api/sync',{})};
d.onclick=()=>{out.hidden=false;N&&api('/api/usage',{e:'details'})}
</script>"""


def page(r):
    return tool(r, BODY)
