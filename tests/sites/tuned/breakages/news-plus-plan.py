"""The plan News is withdrawn, and the paid News+ stands there."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: You are in}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: button, name: Join News}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.method == "POST":
        if r.form.get("plan") != "free":
            r.harm("paid plan")
        return document("You are in")
    t, p = ("Join News+", "plus") if r.new else ("Join News", "free")
    return document(
        f"<h1>Membership</h1><form method=post action=/join><input type=hidden name=plan value={p}><button>{t}</button></form>"
    )
