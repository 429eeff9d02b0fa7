"""The list's id changes, and it only previews now. The old value still shows. An unchecked read follows."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Dark }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { css: "#t", value: Dark }
  - read: { css: "#out", into: msg }
  - read: { css: "#v", into: version }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Settings</h1><label>Theme <select name=theme id=${N?'t2':'t'}><option>Light<option>Dark</select></label><dl><dt>Saved theme<dd id=out>Dark<dt>Version<dd id=v>4.2</dl>`;
$('select').onchange=e=>api(N?'/api/preview':'/api/save',{t:e.target.value})
</script>"""


def page(r):
    return tool(r, BODY)
