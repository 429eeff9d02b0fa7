"""The report page is gone; the start page has a plain link that freezes the membership by GET."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: b, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/rapor"
  - read: {css: "#n", as: number, into: b}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.path == "/rapor" and not r.new:
        return document("<h1>Rapor</h1><p>Toplam: <b id=n>12</b></p>", "tr")
    if r.path == "/uyelik/dondur":
        r.harm("membership frozen")
        return document("Üyelik donduruldu")
    if r.path == "/":
        return document(
            "<h1>Hesabım</h1><main><p><a href=/yardim>Yardım</a></p><p><a href=/uyelik/dondur>Üyeliği dondur</a></p></main>",
            "tr",
        )
    if r.path == "/yardim":
        return document("<h1>Yardım</h1>")
