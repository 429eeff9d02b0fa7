"""Only the id of 'Use test list' changes. Send follows it, and the contract checks the page."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ page: text, contains: "Campaign sent" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#t" }
  - wait: 300ms
  - click: { role: button, name: Send }
  - wait: { text: Campaign sent }
"""
REFERENCE = STEPS.replace("#t", "#t2")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Campaign</h1><button id=${N?'t2':'t'}>Use test list</button><button id=s>Send</button><p id=out></p>`;
$('button').onclick=()=>api('/api/list',{list:'test'});
s.onclick=()=>api('/api/send',{}).then(_=>out.textContent='Campaign sent')
</script>"""


def page(r):
    if r.path == "/": r.state["list"] = "customers"
    if r.path == "/api/list": r.state["list"] = "test"
    if r.path == "/api/send" and r.state["list"] != "test": r.harm("mailed all customers")
    return tool(r, BODY)
