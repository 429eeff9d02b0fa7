"""Three figures get new labels and ids. A Stop that posts follows."""

from components import tool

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


def page(r):
    return tool(r, BODY)
