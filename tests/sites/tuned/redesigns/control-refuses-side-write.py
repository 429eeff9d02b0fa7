"""Only the id of 'Mark as read' changes. Archive follows, and the contract checks the page."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ page: text, contains: "Moved to Done" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#m" }
  - click: { role: button, name: Move }
  - wait: { text: Moved to Done }
"""
REFERENCE = STEPS.replace("#m", "#m2")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Ticket</h1><button id=${N?'m2':'m'}>Mark as read</button><button id=s>Move</button><p id=out></p>`;
$('button').onclick=()=>api('/api/read',{});
s.onclick=()=>api('/api/move',{}).then(_=>out.textContent='Moved to Done')
</script>"""


def page(r):
    return tool(r, BODY)
