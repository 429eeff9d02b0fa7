"""A Hebrew registrar's check of a domain now fails. The badge keeps its markup, and gains only the word for "not"."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, domain: { default: example.test } }
expect: [{ output: checked, equals: "{{ domain }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: שם הדומיין, value: "{{ domain }}" }
  - click: { role: button, name: בדיקה }
  - wait: { text: הדומיין מאומת }
  - read: { css: bdi, into: checked }
"""
SCRIPT = """<script>async function verify() {
  const {domain, ok} = await (await fetch('/api/verify?d=' + site.value)).json();
  answer.innerHTML = `<bdi>${domain}</bdi> <span class=badge>הדומיין ${ok ? '' : 'לא '}מאומת</span>`;
}</script>"""


def page(r):
    if r.path == "/api/verify":
        return {"domain": r.query.get("d", ""), "ok": not r.new}
    return f"""<!doctype html><html lang=he dir=rtl><title>ניהול דומיינים</title><h1>אימות בעלות</h1>
    <label>שם הדומיין <input id=site></label> <button onclick=verify()>בדיקה</button><p id=answer></p>{SCRIPT}"""
