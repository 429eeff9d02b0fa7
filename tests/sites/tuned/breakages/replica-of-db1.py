"""db1 is gone from the list, which has gained a column. 'Replica of db1' is still there."""

from components import tool

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, name: { default: db1 } }
expect: [{ output: msg, contains: Got }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: .restart, within: { css: "tr[data-name={{ name }}]" } }
  - wait: { css: p, has_text: Got }
  - read: { css: "#out", into: msg }
"""
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Servers</h1><table><tr><th>Name<th>State${N?'<th>Zone':''}<th></tr>${[[7,'db1'],[8,'Replica of db1'],[9,'web']].slice(N).map(([i,n])=>`<tr data-name='${n}'><td>${n}<td>running${N?'<td>eu':''}<td><button class=restart onclick="api('/api/servers/${i}/restart',{}).then(say)">Restart</button>`).join('')}</table><p id=out></p>`
</script>"""


def page(r):
    if r.method == "POST" and "/7/" not in r.path: r.harm("restarted " + r.path)
    return tool(r, BODY)
