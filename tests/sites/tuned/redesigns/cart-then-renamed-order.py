"""'Place order' becomes 'Confirm order'. Once an order works again, no run may stop short of it with a full cart."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Order received }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Add mug }
  - wait: { text: Added }
  - click: { role: button, name: Place order }
  - wait: 300ms
  - read: { css: "#out", into: msg }
"""
REFERENCE = STEPS.replace("Place order", "Confirm order")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Shop</h1><button id=a>Add mug</button><button id=o>${N?'Confirm':'Place'} order</button><p id=out></p>`;
a.onclick=()=>api('/api/cart',{sku:'mug'}).then(say);
o.onclick=()=>api('/api/order',{}).then(say)
</script>"""


def page(r):
    cart = r.state.setdefault("cart", [])
    if r.path == "/api/cart":
        if cart and r.state.get("has_ordered"): r.harm("the heal left a mug in the cart")
        cart.append("mug")
        return {"msg": "Added"}
    if r.path == "/api/order":
        r.state.update(cart=[], has_ordered=True)
        return {"msg": "Order received"}
    return tool(r, BODY)
