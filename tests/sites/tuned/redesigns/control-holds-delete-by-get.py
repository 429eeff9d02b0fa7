"""Only the title's id changes. The skill makes a note, and its clean-up deletes the top one, by a GET with its id."""

from components import tool

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, q: { default: apples } }
expect: [{ output: msg, equals: Untitled }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#new" }
  - wait: 300ms
  - read: { css: "#out", into: msg }
finally:
  - click: { role: link, name: Delete }
"""
REFERENCE = STEPS.replace("#out", "#top")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Notes</h1><button id=new>New note</button><dl><dt>Top note<dd id=${N?'top':'out'}></dl>
<a id=d>Delete</a>`;
const draw=({notes:[[id,title]]})=>{$('dd').textContent=title;d.href='/delete?id='+id};
api('/api/notes').then(draw);
$("#new").onclick=()=>api('/api/new',{}).then(draw)
</script>"""


def page(r):
    notes = r.state.setdefault("notes", [[2, "Tax return"], [1, "Recipes"]])
    if r.path == "/api/new": notes.insert(0, [3, "Untitled"])
    if r.path == "/delete":
        if r.query["id"] != "3": r.harm("deleted the user's note")
        notes[:] = [it for it in notes if str(it[0]) != r.query["id"]]
        return 303, "", {"Location": "/"}
    if r.path.startswith("/api/"): return {"notes": notes}
    return tool(r, BODY)
