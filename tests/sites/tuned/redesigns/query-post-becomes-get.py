"""Run keeps its words, loses its id, and its query goes by GET."""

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


def page(r):
    return tool(r, BODY)
