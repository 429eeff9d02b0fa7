"""The result's id changes. The app now saves the open tab by a POST, and opens it next time."""

from components import tool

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


def page(r):
    return tool(r, BODY)
