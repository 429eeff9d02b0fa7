"""Run keeps its words, loses its id, and its query goes by GET."""

import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, contains: "{{ q }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Query, value: "{{ q }}" }
  - click: { css: "#go" }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Query, value: "{{ q }}" }
  - click: { role: button, name: Run }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><label>Query <input id=q></label><button id=${N?'go2':'go'}>Run</button><p id=out></p>`;$('button').onclick=()=>(N?api('/api/query?q='+q.value):api('/api/query',{q:q.value})).then(say)</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
