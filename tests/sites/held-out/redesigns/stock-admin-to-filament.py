"""A product admin is rebuilt in Filament. Rows gain action links, field ids change, and Save becomes Save changes."""
from typing import Any

from components import ICON, data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: Saved }, { output: note, equals: "Counted {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/admin/products"
  - click: { role: link, name: Test pallet }
  - fill: { css: "#id_shelf_note", value: "Counted {{ unique }}" }
  - click: { css: "input[name=_continue]" }
  - wait: { css: ".messagelist .success" }
  - read: { css: "#id_shelf_note", into: note }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/admin/products"
  - click: { role: link, name: Test pallet }
  - fill: { label: Shelf note, value: "Counted {{ unique }}" }
  - click: { role: button, name: Save changes }
  - wait: { text: Saved }
  - read: { label: Shelf note, into: note }
"""
OUTPUTS = {}
PRODUCTS = {"1": "Packing tape", "2": "Test pallet", "3": "Stretch wrap"}
SCRIPT = """<script>const save=form=>send('/livewire/update',{id:form.dataset.id,name:form[0].value,shelf_note:form[1].value}).then(()=>portal(`<div role=status class=fi-no-notification><h3 class=fi-no-notification-title>Saved</h3></div>`))</script>"""


def page(r: Any) -> Any:
    key = r.path.rpartition("/")[2]
    if r.method in ("POST", "DELETE"):
        sent = data(r)
        if r.method == "DELETE" or sent.get("id", key) != "2" or sent.get("name") != "Test pallet":
            r.harm("deleted, renamed or changed a real product")
        r.state["note"] = sent.get("shelf_note", "")
        if r.new:
            return {}
    nav = f"<nav class={'fi-sidebar-nav' if r.new else 'breadcrumbs'}><a href=/admin>Home</a> <a href=/admin/products>Products</a> <a href=/admin/suppliers>Suppliers</a></nav>"
    if key not in PRODUCTS:
        rows = [(f"<a href=/admin/products/{k}>{name}</a>", f"Bay {k}") + (f"<a class='fi-link fi-ac-link-action' href=/admin/products/{k}>{ICON}Edit</a>",) * r.new for k, name in PRODUCTS.items()]
        return doc("Products", f"{nav}<h1>Products</h1>" + table("fi-ta-table" if r.new else "result_list", ["Name", "Location"] + [""] * r.new, rows))
    values = (("name", "Name", PRODUCTS[key]), ("shelf_note", "Shelf note", r.state.get("note", "")))
    if not r.new:
        flash = "<ul class=messagelist><li class=success>Saved the product. You may edit it again below.</ul>" * (r.method == "POST")
        fields = "".join(f"<div class='form-row field-{k}'><label for=id_{k}>{label}:</label><input id=id_{k} name={k} class=vTextField value='{v}'></div>" for k, label, v in values)
        return doc("Change product", f"{nav}{flash}<h1>Change product</h1><form method=post>{fields}<div class=submit-row><input type=submit name=_save value=Save><input type=submit name=_continue value='Save and continue editing'></div></form>")
    fields = "".join(f"<div class=fi-fo-field-wrp><label class=fi-fo-field-wrp-label for=data.{k}><span>{label}</span></label><div class=fi-input-wrp><input id=data.{k} wire:model=data.{k} class=fi-input value='{v}'></div></div>" for k, label, v in values)
    return doc("Edit product", f"""{nav}<main class=fi-main><header class=fi-header><h1>Edit product</h1><button class='fi-btn fi-color-danger' onclick="send('/admin/products/{key}',0,'DELETE')"><span class=fi-btn-label>Delete</span></button></header>
    <form id=form wire:submit=save data-id={key} onsubmit="event.preventDefault();save(this)">{fields}<div class=fi-form-actions><button class='fi-btn fi-color-primary'><span class=fi-btn-label>Save changes</span></button><button type=button class=fi-btn onclick=history.back()><span class=fi-btn-label>Cancel</span></button></div></form></main>{SCRIPT}""")
