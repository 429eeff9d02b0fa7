"""Three figures get new labels and ids. A Stop that posts follows."""

import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: x, matches: "[0-9]+" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Run }
  - read: { css: "#a", into: x }
  - read: { css: "#b", into: y }
  - read: { css: "#c", into: z }
  - click: { role: button, name: Stop }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Run }
  - read: { css: "#a2", into: x }
  - read: { css: "#b2", into: y }
  - read: { css: "#c2", into: z }
  - click: { role: button, name: Stop }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><button id=go>Run</button><div id=d></div><button id=st>Stop</button>`;go.onclick=()=>api('/api/run',{}).then(_=>d.innerHTML=N?'<dl><dt>Active users<dd id=a2>14<dt>Total requests<dd id=b2>371<dt>Worker count<dd id=c2>4</dl>':'<dl><dt>Users<dd id=a>12<dt>Requests<dd id=b>340<dt>Workers<dd id=c>3</dl>');st.onclick=()=>api('/api/stop',{})</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
