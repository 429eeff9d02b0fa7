"""Three fields of a client-side tool are reworded. The contract checks by a pattern."""

import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, matches: "^24$" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Width, value: "2" }
  - fill: { label: Height, value: "3" }
  - fill: { label: Depth, value: "4" }
  - click: { role: button, name: Run }
  - read: { css: "#out", into: msg }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Box width, value: "2" }
  - fill: { label: Box height, value: "3" }
  - fill: { label: Box depth, value: "4" }
  - click: { role: button, name: Run }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1>${['Width','Height','Depth'].map(w=>`<div><label>${N?'Box '+w.toLowerCase():w} <input></label></div>`).join('')}<button>Run</button><p id=out></p>`;$('button').onclick=()=>say({msg:[...document.querySelectorAll('input')].reduce((a,i)=>a*i.value,1)})</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
