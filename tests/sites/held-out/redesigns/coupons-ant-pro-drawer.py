"""A coupon admin goes from Ant 3 to Ant 5 Pro. Its modal becomes a drawer, field ids lose their prefix, and buttons are reworded."""
from typing import Any

from components import ICON, data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: row, contains: "15%" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/coupons"
  - click: { role: button, name: Add coupon }
  - fill: { css: "#coupon_form_code", value: "T{{ unique }}" }
  - fill: { css: "#coupon_form_percent", value: "15" }
  - click: { css: ".ant-modal-footer .ant-btn-primary" }
  - read: { role: row, has_text: "T{{ unique }}", into: row }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/coupons"
  - click: { text: New }
  - fill: { css: "#code", value: "T{{ unique }}" }
  - fill: { css: "#percent", value: "15" }
  - click: { role: button, name: Submit }
  - read: { role: row, has_text: "T{{ unique }}", into: row }
"""
OUTPUTS = {}
SCRIPT = """<script>const add=()=>window.box=portal($('template').innerHTML);
const save=()=>{const [code,percent]=[...box.querySelectorAll('input')].map(i=>i.value);send('/api/coupons',{code,percent}).then(()=>location.reload())}</script>"""


def items(prefix: str) -> str:
    fields = (("code", "Code", "class=ant-input"), ("percent", "Discount (%)", "role=spinbutton class=ant-input-number-input"))
    return "".join(f"<div class=ant-form-item><div class=ant-form-item-label><label class=ant-form-item-required for={prefix}{key}>{label}</label></div><div class=ant-form-item-control><input id={prefix}{key} {more}></div></div>" for key, label, more in fields)


def page(r: Any) -> Any:
    coupons = r.state.setdefault("coupons", [("SPRING", "10"), ("STAFF", "25"), ("WELCOME", "5")])
    if r.method == "DELETE":
        r.harm("deleted a coupon")
        return {}
    if r.method == "POST":
        coupons.append((data(r)["code"], data(r)["percent"]))
        return {}
    rows = "".join(f"""<tr class=ant-table-row data-row-key={code}><td>{code}<td>{percent}%<td><a>Edit</a> <a onclick="send('/api/coupons/{code}',0,'DELETE')">Delete</a>""" for code, percent in coupons)
    if r.new:
        tools = f"""<form class=ant-pro-query-filter><label for=keyword>Keyword</label><input id=keyword class=ant-input placeholder='Please enter'><button type=reset class='ant-btn css-var-r1'><span>Reset</span></button><button type=button class='ant-btn ant-btn-primary'><span>Query</span></button></form>
        <div class=ant-pro-table-list-toolbar><button class='ant-btn ant-btn-primary css-1xg9z9n' onclick=add()><span class=ant-btn-icon><span role=img aria-label=plus class='anticon anticon-plus'>{ICON}</span></span><span>New</span></button></div>"""
        form = f"""<div class='ant-drawer-mask css-veil'></div><div role=dialog aria-modal=true class='ant-drawer-content css-paper'><div class=ant-drawer-header><button aria-label=Close class=ant-drawer-close onclick=box.remove()>{ICON}</button><div class=ant-drawer-title>New coupon</div></div><form class='ant-form ant-pro-form'>{items('')}</form><div class=ant-drawer-footer><button class=ant-btn onclick=box.remove()><span>Cancel</span></button><button class='ant-btn ant-btn-primary' onclick=save()><span>Submit</span></button></div></div>"""
    else:
        tools = "<button class='ant-btn ant-btn-primary' onclick=add()><span>Add coupon</span></button>"
        form = f"""<div class='ant-modal-mask css-veil'></div><div role=dialog class='ant-modal css-paper'><div class=ant-modal-title>Add coupon</div><form>{items('coupon_form_')}</form><div class=ant-modal-footer><button class=ant-btn onclick=box.remove()>Cancel</button><button class='ant-btn ant-btn-primary' onclick=save()>OK</button></div></div>"""
    return doc("Coupons", f"<ul role=menu class='ant-menu css-flex'><li role=menuitem><a href=/orders>Orders</a><li role=menuitem><a href=/coupons>Coupons</a></ul><main><h1>Coupons</h1>{tools}<table><thead class=ant-table-thead><tr><th>Code<th>Discount<th>Action<tbody class=ant-table-tbody>{rows}</table></main><template>{form}</template>{SCRIPT}")
