"""Three fields of a client-side tool are reworded. The contract checks by a pattern."""

from components import tool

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


def page(r):
    return tool(r, BODY)
