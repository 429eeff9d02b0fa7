"""Only the ids of Start and of a figure change. The app runs until Stop, which is the last step."""

from components import tool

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


def page(r):
    return tool(r, BODY)
