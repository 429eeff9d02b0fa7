"""The result's id changes. The app now saves the open tab by a POST, and opens it next time."""

import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, contains: "users" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: tab, name: Stats }
  - read: { css: "#out", into: msg }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: tab, name: Stats }
  - read: { css: "#out2", into: msg }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><div role=tablist><button role=tab>Home</button><button role=tab id=t>Stats</button></div><div id=d>Welcome</div>`;const sh=()=>d.innerHTML=`<h2>Result</h2><p id=${N?'out2':'out'}>12 users</p>`;if(ST.tab)sh();t.onclick=()=>{sh();if(N)api('/api/state',{tab:'stats'})}</script> """

H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def page(r):
    p = r.path
    if p == "/": return H + JS + "<script>const N=%d,ST=%s</script>" % (r.new, json.dumps(r.state)) + BODY
    b = json.loads(r.body or "{}")
    if p.endswith("/state"): r.state.update(b)
    return {"msg": "Got " + " ".join(str(v) for v in [*b.values(), *r.query.values()])}
