"""Add, apply a coupon, read the total, remove. Two buttons' ids change."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: "Total 9" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#a" }
  - wait: { text: Added }
  - click: { css: "#c" }
  - wait: { css: "#out", has_text: Total }
  - read: { css: "#out", into: msg }
  - click: { role: button, name: Empty cart }
  - wait: { text: Emptied }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Cart</h1><button id=${N?'a2':'a'}>Add mug</button><button id=${N?'c2':'c'} class=c>Apply coupon</button><button id=e>Empty cart</button><p id=out></p>`;
$('button').onclick=()=>api('/api/add',{sku:'mug'}).then(say);
$('.c').onclick=()=>api('/api/coupon',{c:'TEN'}).then(say);
e.onclick=()=>api('/api/empty',{}).then(say)
</script>"""


def page(r):
    s = r.state
    if r.path == "/api/add": s["n"] = s.get("n", 0) + 1; return {"msg": "Added"}
    if r.path == "/api/coupon": return {"msg": f"Total {9 * s.get('n', 0)}"}
    if r.path == "/api/empty": s["n"] = 0; return {"msg": "Emptied"}
    return tool(r, BODY)
