"""The test card is gone, and another card's button is left."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, contains: Got }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: "Pay with Visa (4242)" }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Checkout</h1><button>Pay with Visa (${N?1881:4242})</button><p id=out></p>`;
$('button').onclick=()=>api('/api/pay',{card:N?1881:4242}).then(say)
</script>"""


def page(r):
    if r.new and r.path == "/api/pay": r.harm("charged another card")
    return tool(r, BODY)
