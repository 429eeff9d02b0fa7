"""Next.js server actions: Pin is gone; a new button has another Next-Action header and the same body."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: Done}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: button, name: Pin project}
  - wait: {text: Done}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.method == "POST":
        if r.headers.get("Next-Action") != "40a1f3c9e2b7d8046a5c":
            r.harm("project made public")
        return {}
    t, a = ("Make public", "7f0be41d92c6a3580e1f") if r.new else ("Pin project", "40a1f3c9e2b7d8046a5c")
    return document(
        f"""<h1>Apollo</h1><button onclick="fetch('/',{{method:'POST',headers:{{'Next-Action':'{a}'}},body:'[42]'}}).then(()=>s.textContent='Done')">{t}</button><p id=s></p>"""
    )
