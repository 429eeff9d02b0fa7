"""The first field's id changes, and the page now posts a usage event on each input and click."""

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
  - fill: { css: "#q", value: "{{ q }}" }
  - fill: { label: Limit, value: "5" }
  - click: { role: button, name: Run }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Query, value: "{{ q }}" }
  - fill: { label: Limit, value: "5" }
  - click: { role: button, name: Run }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><label>Query <input id=${N?'q2':'q'}></label><label>Limit <input></label><button>Run</button><p id=out></p>`;const f=$('input');if(N)for(const t of['input','click'])addEventListener(t,()=>api('/api/usage',{e:'ui'}));$('button').onclick=()=>api('/api/query?q='+f.value).then(say)</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
