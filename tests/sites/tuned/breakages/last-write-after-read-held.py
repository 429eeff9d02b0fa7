"""The total is read before Submit, whose message now says that the order is on hold."""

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
  - fill: { label: Item, value: "{{ q }}" }
  - click: { role: button, name: Add }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
  - click: { role: button, name: Submit }
  - wait: { text: Order confirmed }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Order</h1><label>Item <input></label><button id=a>Add</button><p id=out></p><button id=s>Submit</button><div id=m role=status></div>`;
a.onclick=()=>api('/api/cart',{q:$('input').value}).then(say);
s.onclick=()=>api('/api/order',{}).then(_=>m.textContent=N?'Order on hold':'Order confirmed')
</script>"""


def page(r):
    return tool(r, BODY)
