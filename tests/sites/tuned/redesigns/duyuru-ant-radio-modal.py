"""A Turkish notice form moves into an Ant modal. Its radios become radio buttons with hidden inputs, and Kaydet becomes the modal's Tamam."""
from components import ICON, data, doc, table

EXPECT = "healed"
MONITOR = {"locale": "tr-TR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: rows, contains: "deneme {{ unique }}" }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { text: Yeni Duyuru }
  - fill: { label: Başlık, value: "deneme {{ unique }}" }
  - check: { label: Taslak }
  - click: { role: button, name: Tamam }
  - wait: { text: "deneme {{ unique }}" }
  - read: { role: cell, column: Başlık, all: true, into: rows }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#btnYeni" }
  - fill: { css: "#txtBaslik", value: "deneme {{ unique }}" }
  - check: { css: "#rbTaslak" }
  - click: { css: "#btnKaydet" }
  - wait: { text: "deneme {{ unique }}" }
  - read: { css: "#grd td:first-child", all: true, into: rows }
"""


def page(r):
    L = r.state.setdefault("l", [("Bakım çalışması", "Yayında")])
    if r.method == "POST":
        if data(r)["durum"] != "0": r.harm("published a notice")
        L.append((data(r)["baslik"], "Taslak")); return {}
    js = "<script>const save=()=>send('/api/duyuru',{baslik:$('[type=text]').value,durum:$(':checked').value}).then(()=>location='/')</script>"
    if r.path == "/yeni": return doc("Yeni", js + "<h1>Yeni duyuru</h1><label for=txtBaslik>Başlık</label><input type=text id=txtBaslik><label><input type=radio name=d value=1 checked>Yayında</label><label><input type=radio name=d value=0 id=rbTaslak>Taslak</label><button id=btnKaydet onclick=save()>Kaydet</button>")
    if not r.new: return doc("Duyurular", "<h1>Duyurular</h1><a id=btnYeni href=/yeni>Yeni duyuru</a>" + table("grd", ["Başlık", "Durum"], L))
    rb = lambda v, l, c: f"<label class=ant-radio-button-wrapper style='position:relative;padding:6px;border:1px solid'><span class=ant-radio-button><input type=radio name=:r4: class=ant-radio-button-input value={v} {c} style='position:absolute;width:0;height:0;opacity:0;pointer-events:none'></span><span>{l}</span></label>"
    return doc("Duyurular", js + f"""<h1>Duyurular</h1><button class='ant-btn ant-btn-primary' onclick="d=portal($('template').innerHTML)"><span role=img aria-label=plus class=anticon>{ICON}</span><span>Yeni Duyuru</span></button>""" + table("rc2", ["No", "Başlık", "Durum"], [(i + 1, *x) for i, x in enumerate(L)]) + f"<template><div class='ant-modal-mask css-veil'></div><div role=dialog aria-modal=true class='ant-modal css-paper'><div class=ant-modal-title>Yeni Duyuru</div><form class=ant-form onsubmit='return false'><div class=ant-form-item><label for=title>Başlık</label><input type=text id=title class=ant-input></div><div class=ant-form-item><label>Durum</label><div class=ant-radio-group>{rb(1,'Yayında','checked')}{rb(0,'Taslak','')}</div></div></form><div class=ant-modal-footer><button class=ant-btn onclick=d.remove()><span>İptal</span></button><button class='ant-btn ant-btn-primary' onclick=save()><span>Tamam</span></button></div></div></template>")
