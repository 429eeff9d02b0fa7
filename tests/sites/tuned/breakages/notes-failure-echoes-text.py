"""Saving answers 200 with an Arabic failure, and echoes the text as an unsent draft."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: "n{{ unique }}"}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: {label: ملاحظة, value: "n{{ unique }}"}
  - click: {role: button, name: حفظ}
  - wait: {text: تم الحفظ}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.method == "POST":
        return document(
            f"<h1>ملاحظات</h1><p role=status>{'تعذر الحفظ' if r.new else 'تم الحفظ'}</p><p>{r.form.get('t')}</p>", "ar"
        )
    return document(
        "<h1>ملاحظات</h1><form method=post action=/n><label>ملاحظة <input name=t></label><button>حفظ</button></form>",
        "ar",
    )
