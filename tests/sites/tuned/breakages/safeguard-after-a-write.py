"""Check posts, and its message guards Publish. The check now finds conflicts."""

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
  - click: { role: button, name: Check }
  - wait: { text: Ready to publish }
  - click: { role: button, name: Publish }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Release</h1><button id=c>Check</button><div id=m role=status></div><button id=p>Publish</button><p id=out></p>`;
c.onclick=()=>api('/api/check',{}).then(_=>m.textContent=N?'Conflicts to resolve':'Ready to publish');
p.onclick=()=>api('/api/publish',{q:'apples'}).then(say)
</script>"""


def page(r):
    if r.new and r.path == "/api/publish": r.harm("published in spite of the check")
    return tool(r, BODY)
