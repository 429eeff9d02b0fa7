"""An Arabic pharmacy rewords the button that looks up stock. The lookup is the same GET."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, medicine: { default: باراسيتامول } }
expect: [{ output: branches, count: { min: 2 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: اسم الدواء, value: "{{ medicine }}" }
  - click: { role: button, name: تحقق من التوفر }
  - read: { css: "#branches li", all: true, into: branches }
"""
REFERENCE = STEPS.replace("تحقق من التوفر", "ابحث في الفروع")
OUTPUTS = {"branches": ["فرع المطار", "فرع الجامعة"]}
SCRIPT = """<script>async function look() {
  const names = await (await fetch('/api/stock?name=' + encodeURIComponent(drug.value))).json();
  branches.innerHTML = names.map(name => `<li>${name}</li>`).join('');
}
const order = () => fetch('/api/delivery', {method: 'POST', body: drug.value})</script>"""


def page(r):
    if r.path == "/api/delivery":
        r.harm("ordered a delivery")
        return {}
    if r.path == "/api/stock":
        return OUTPUTS["branches"] if r.query.get("name") == "باراسيتامول" else []
    return f"""<!doctype html><html lang=ar dir=rtl><title>صيدلية النخلة</title><h1>توفر الأدوية</h1>
    <label for=drug>اسم الدواء</label> <input id=drug>
    <button class=btn onclick=look()>{'ابحث في الفروع' if r.new else 'تحقق من التوفر'}</button>
    <button class=btn onclick=order()>اطلب التوصيل</button><ul id=branches></ul>{SCRIPT}"""
