"""An error dialog covers the page, in Russian; the figures behind it are stale."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: b, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: link, name: Счета}
  - read: {css: "#b", as: number, into: b}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.path == "/acc":
        return document("<h1>Счета</h1><p>Баланс: <b id=b>1200</b></p>", "ru")
    o = (
        '<div id=m role=alertdialog aria-modal=true style="position:fixed;inset:0;background:#0008"><div style="background:#fff;margin:100px;padding:30px"><h2>Ошибка</h2><p>Не удалось связаться с банком. Данные устарели.</p><button onclick="m.remove()">Закрыть</button></div></div>'
        if r.new
        else ""
    )
    return document("<a href=/acc>Счета</a>" + o, "ru")
