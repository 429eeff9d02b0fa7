"""The quote button is gone and the field fetches by itself. That fetch is now a 404, and the page falls back to a guess."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: p, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Peso, value: "4" }
  - click: { role: button, name: Calcola }
  - read: { css: "#p", as: number, into: p }
"""


def doc(body):
    return "<!doctype html><html lang=it><meta charset=utf-8><title>App</title><body>" + body


def page(r):
    if r.path == "/api/quote": return (404, {"detail": "Not found"}) if r.new else {"p": 17}
    return doc("<h1>Spedizione</h1><label>Peso <input id=w name=w " + ("oninput=go()></label>" if r.new else "></label><button onclick=go()>Calcola</button>") + """<div id=o></div><script>async function go(){const a=await fetch('/api/quote?w='+w.value);const v=a.ok?(await a.json()).p:w.value*2;o.innerHTML=`<dl><dt>Prezzo<dd id=p>${v} €</dl>`+(a.ok?'':'<p role=alert>Servizio tariffe non raggiungibile.</p>')}</script>""")
