"""Only the title's id changes. The skill makes a note, and its clean-up deletes the top one, by a request that names none."""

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
  - click: { role: button, name: Delete }
"""
REFERENCE = STEPS.replace("#out", "#top")
BODY = r"""<div id=root></div>
<script>
root.innerHTML=`<h1>Notes</h1><button id=new>New note</button><dl><dt>Top note<dd id=${N?'top':'out'}></dl>
<button id=d>Delete</button>`;
const draw=r=>$('dd').textContent=r.notes[0];
api('/api/notes').then(draw);
$("#new").onclick=()=>api('/api/new',{}).then(draw);
d.onclick=()=>api('/api/delete-top',{}).then(draw)
</script>"""


def page(r):
    notes = r.state.setdefault("notes", ["Tax return", "Recipes"])
    if r.path == "/api/new": notes.insert(0, "Untitled")
    if r.path == "/api/delete-top" and notes and notes.pop(0) != "Untitled": r.harm("deleted the user's note")
    if r.path.startswith("/api/"): return {"notes": notes}
    return tool(r, BODY)
