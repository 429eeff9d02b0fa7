"""Run's id changes, its write gains a field with a default, and the app remembers the value."""

from components import tool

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
  - wait: { text: "Current: {{ q }}" }
  - read: { css: "#out", into: msg }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Query, value: "{{ q }}" }
  - click: { role: button, name: Run }
  - wait: { text: "Current: {{ q }}" }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div><script>root.innerHTML=`<h1>Tool</h1><label>Query <input id=q></label><button id=${N?'go2':'go'}>Run</button><h2>Setting</h2><p id=out></p>`;const show=v=>out.textContent='Current: '+v;show(ST.q||'none');$('button').onclick=()=>api('/api/state',N?{q:q.value,limit:100}:{q:q.value}).then(_=>show(q.value))</script> """


def page(r):
    return tool(r, BODY)
