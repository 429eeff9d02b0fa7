"""Save posted the note and then a usage event. It is gone, and a Preview posts only that event."""

from components import tool

EXPECT = "unhealed"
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
  - click: { css: "#s" }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Note</h1><label>Text <input id=q></label>${N?'<button id=p>Preview</button>':'<button id=s>Save</button>'}<p id=out></p>`;
$('button').onclick=()=>{N||api('/api/save',{q:q.value});api('/api/usage',{e:'click'});out.textContent=q.value}
</script>"""


def page(r):
    return tool(r, BODY)
