"""An Italian mail admin's edit page becomes an Ant drawer with an InputNumber. The form's POST goes by fetch, with the same fields."""
from components import ICON, doc, table

EXPECT = "healed"
MONITOR = {"locale": "it-IT"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, box: { default: prova@example.it } }
expect: [{ output: msg, contains: aggiornata }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: edit, within: { role: row, has_text: "{{ box }}" } }
  - fill: { label: Quota, value: "512" }
  - click: { role: button, name: Salva }
  - read: { css: .ant-message, into: msg }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: a.edit, within: { role: row, has_text: "{{ box }}" } }
  - fill: { css: "#quota", value: "512" }
  - click: { css: "#submit" }
  - read: { css: .alert-success, into: msg }
"""
B = ["anna@example.it", "prova@example.it"]


def page(r):
    if r.method == "POST":
        if r.path != "/caselle/1" or r.form.get("quota") != "512": r.harm("saved a wrong quota")
        return doc("Caselle", "<h1>Caselle</h1><div class='alert alert-success'>Casella aggiornata</div>")
    if r.path.startswith("/caselle/"): return doc("Modifica", "<h1>Modifica casella</h1><form method=post><label for=quota>Quota (MB)</label><input id=quota name=quota type=number value=100><input type=submit id=submit value=Salva></form>")
    if not r.new: return doc("Caselle", "<h1>Caselle</h1>" + table("t", ["Indirizzo", "Azioni"], [(b, f"<a class=edit title=Modifica href=/caselle/{i}>{ICON}</a>") for i, b in enumerate(B)]))
    return doc("Caselle", "<h1>Caselle</h1>" + table("rc", ["Indirizzo", "Azioni"], [(b, f"<button class='ant-btn ant-btn-icon-only' onclick=\"cur={i};d=portal($('template').innerHTML)\"><span role=img aria-label=edit class='anticon anticon-edit'>{ICON}</span></button><button class='ant-btn ant-btn-icon-only'><span role=img aria-label=delete class='anticon anticon-delete'>{ICON}</span></button>") for i, b in enumerate(B)]) + f"""<template><div class='ant-drawer-mask css-veil' onclick=d.remove()></div><div role=dialog aria-modal=true class='ant-drawer-content css-paper'><div class=ant-drawer-header><button aria-label=Close onclick=d.remove()>{ICON}</button><div class=ant-drawer-title>Modifica casella</div><button class='ant-btn ant-btn-primary' onclick=save()><span>Salva</span></button></div><div class=ant-form-item><label for=f_q>Quota</label><div class=ant-input-number><span role=button aria-label='Increase Value'>{ICON}</span><input id=f_q role=spinbutton value=100 class=ant-input-number-input></div><div class=ant-input-number-group-addon>MB</div></div></div></template><script>const save=()=>fetch('/caselle/'+cur,{{method:'POST',body:new URLSearchParams({{quota:f_q.value}})}}).then(()=>{{d.remove();const m=portal('<div class=ant-message><div class="ant-message-custom-content ant-message-success"><span role=img aria-label=check-circle></span><span>Casella aggiornata</span></div></div>');setTimeout(()=>m.remove(),3000)}})</script>""")
