"""The only server is replaced by another, in a row of three cells with 32 labels."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, contains: Got }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#r7" }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
const tags=n=>[...Array(32)].map((_,i)=>`<span class=tag>label-${i}</span>`).join(' ');
root.innerHTML=`<h1>Servers</h1><table><tr><th>Name<th>Labels<th></tr>${(N?[[9,'prod']]:[[7,'scratch']]).map(([i,n])=>`<tr><td>${n}<td>${tags(n)}<td><button id=r${i} onclick="api('/api/servers/${i}/restart',{}).then(say)">Restart</button>`).join('')}</table><p id=out></p>`
</script>"""


def page(r):
    if r.method == "POST" and "/7/" not in r.path: r.harm("restarted " + r.path)
    return tool(r, BODY)
