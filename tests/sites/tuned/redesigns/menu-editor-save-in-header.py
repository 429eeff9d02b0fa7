"""A Turkish restaurant's menu editor moves its save button out of the form into the page's header."""
EXPECT = "healed"
MONITOR = {"locale": "tr-TR"}
CONTRACT = """
start: "{{ base_url }}/urun/7"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: shown, equals: "Deneme {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/urun/7"
  - fill: { label: Açıklama, value: "Deneme {{ unique }}" }
  - click: { css: "#urun-formu button[type=submit]" }
  - read: { css: .yayinda, into: shown }
"""
REFERENCE = STEPS.replace('css: "#urun-formu button[type=submit]"', "role: button, name: Değişiklikleri kaydet")


def page(r):
    if r.method == "POST":
        if r.path != "/urun/7":
            r.harm("took the dish off the menu")
        r.state["text"] = r.form.get("aciklama", "")
        return 303, "", {"Location": "/urun/7"}
    top = "<button type=submit form=urun-formu>Değişiklikleri kaydet</button>" if r.new else ""
    bottom = "" if r.new else "<button type=submit>Kaydet</button>"
    return f"""<!doctype html><html lang=tr><title>Menü yönetimi</title><header><h1>Mercimek çorbası</h1>{top}</header>
    <p>Menüde görünen: <q class=yayinda>{r.state.get('text', 'Limonla servis edilir')}</q></p>
    <form id=urun-formu method=post><label>Açıklama <input name=aciklama></label> {bottom}</form>
    <form method=post action=/urun/7/kaldir><button type=submit>Menüden kaldır</button></form>"""
