"""The first field's id changes, and the page now posts a usage event on each input and click."""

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


def page(r):
    return tool(r, BODY)
