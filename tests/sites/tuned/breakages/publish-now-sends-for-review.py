"""Publish now only sends the post for review: the write gains a field, and the message says so."""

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
  - wait: { text: Post published }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Posts</h1><label>Title <input id=q></label><button id=s>Publish</button><p role=status id=t></p><dl><dt>Latest<dd id=out>-</dl>`;
s.onclick=()=>api('/api/posts',N?{q:q.value,review:true}:{q:q.value}).then(r=>{say(r);t.textContent=N?'Post sent for review':'Post published'})
</script>"""


def page(r):
    return tool(r, BODY)
