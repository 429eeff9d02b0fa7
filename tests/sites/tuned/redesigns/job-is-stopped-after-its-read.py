"""Only the ids of Start and of a figure change. The app runs until Stop, which is the last step."""

import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, matches: "[0-9]+" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#go" }
  - read: { css: "#a", into: msg }
  - click: { role: button, name: Stop }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Start }
  - read: { css: "#a2", into: msg }
  - click: { role: button, name: Stop }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><div id=d></div>`;const dr=on=>{d.innerHTML=on?`<dl><dt>Users<dd id=${N?'a2':'a'}>12</dl><button>Stop</button>`:`<button id=${N?'go2':'go'}>Start</button>`;$('button').onclick=()=>api('/api/state',{on:!on}).then(_=>dr(!on))};dr(ST.on)</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
