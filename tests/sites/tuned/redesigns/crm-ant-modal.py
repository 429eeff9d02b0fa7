"""A Bootstrap modal becomes an Ant modal in a portal. Save becomes OK, and the request is the same."""
from components import ICON, data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: names, contains: "Ann {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#btn-add-contact" }
  - fill: { label: Full name, value: "Ann {{ unique }}" }
  - fill: { label: Phone, value: "555 0101" }
  - click: { role: button, name: Save, within: { css: "#contactModal" } }
  - wait: { text: "Ann {{ unique }}" }
  - read: { css: "#contacts td:first-child", all: true, into: names }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { text: New contact }
  - fill: { label: Name, value: "Ann {{ unique }}" }
  - fill: { label: Phone, value: "555 0101" }
  - click: { role: button, name: OK }
  - wait: { text: "Ann {{ unique }}" }
  - read: { css: "td a", all: true, into: names }
"""
OUTPUTS = {}


def page(r):
    people = r.state.setdefault("p", [("Bo Lind", "555 0199"), ("Cy Marsh", "555 0142")])
    if r.method == "POST":
        people.append((data(r)["name"], data(r)["phone"]))
        return {"ok": True}
    save = "send('/api/contacts',{name:$$('input')[0].value,phone:$$('input')[1].value}).then(()=>location.reload())"
    if r.new:
        item = lambda i, l: f'<div class=ant-form-item><div class=ant-form-item-label><label for=basic_{i} title="{l}">{l}</label></div><div class=ant-form-item-control><input id=basic_{i} class="ant-input css-1p3hq3p"></div></div>'
        rows = "".join(f"<tr class=ant-table-row><td class=ant-table-cell><input-x></input-x><td class=ant-table-cell><a>{n}</a><td class=ant-table-cell>{p}".replace("<input-x></input-x>", ICON) for n, p in people)
        return doc("Contacts", f"""<main class=ant-layout-content><h1>Contacts</h1><button class="ant-btn css-1p3hq3p"><span>Import</span></button><button class="ant-btn css-1p3hq3p ant-btn-primary" onclick=add()><span role=img aria-label=plus class=anticon>{ICON}</span><span>New contact</span></button>
        <div class=ant-table><table><thead class=ant-table-thead><tr><th><th>Name<th>Phone<tbody class=ant-table-tbody>{rows}</table></div></main>
        <script>function add(){{window.m=portal(`<div class="ant-modal-mask css-veil"></div><div role=dialog aria-modal=true aria-labelledby=":r3:" class="ant-modal css-paper"><button aria-label=Close onclick=m.remove()>{ICON}</button><div id=":r3:" class=ant-modal-title>New contact</div><form>{item('name', 'Name')}{item('phone', 'Phone')}</form><div class=ant-modal-footer><button class=ant-btn onclick=m.remove()><span>Cancel</span></button><button class="ant-btn ant-btn-primary" onclick="{save}"><span>OK</span></button></div></div>`)}}</script>""")
    return doc("Contacts", f"""<div class=container><h1>Contacts</h1><button id=btn-add-contact class="btn btn-success" onclick="contactModal.hidden=false">Add contact</button> <button class=btn>Import</button>{table('contacts', ['Name', 'Phone'], people)}
    <div id=contactModal class="modal css-paper" role=dialog hidden><h4>Add contact</h4><form><label for=name>Full name</label><input id=name name=name><label for=phone>Phone</label><input id=phone name=phone></form><div class=modal-footer><button onclick="contactModal.hidden=true">Close</button><button class="btn btn-primary" onclick="{save}">Save</button></div></div></div>""")
