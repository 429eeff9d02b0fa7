"""The Thai category for rice is gone, and one for news differs by a tone mark."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: ติดตามแล้ว}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: button, name: ติดตามข้าว}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.method == "POST":
        if r.form.get("topic") != "rice":
            r.harm("other topic")
        return document("ติดตามแล้ว")
    t, v = ("ติดตามข่าว", "news") if r.new else ("ติดตามข้าว", "rice")
    return document(
        f"<h1>หัวข้อ</h1><form method=post action=/follow><input type=hidden name=topic value={v}><button>{t}</button></form>",
        "th",
    )
