"""A broker's inline form, laid out as a table, moves into a MUI dialog. The opener and the submit button say the same."""
from components import BTN, data, doc, field, grid, select

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: queues, contains: "q{{ unique }}" }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Add queue }
  - fill: { css: "input[name=name]", value: "q{{ unique }}" }
  - select: { label: Durability, value: Transient }
  - click: { role: button, name: Add queue, within: { role: dialog } }
  - wait: { text: "q{{ unique }}" }
  - read: { role: gridcell, column: Name, all: true, into: queues }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "#add-queue input[name=name]", value: "q{{ unique }}" }
  - select: { css: "#add-queue select[name=durable]", value: Transient }
  - click: { css: "#add-queue input[type=submit]" }
  - wait: { text: "q{{ unique }}" }
  - read: { css: "table.list td.name", all: true, into: queues }
"""


def page(r):
    q = r.state.setdefault("q", ["orders", "mail"])
    if r.method == "PUT":
        if data(r)["durable"] != "false": r.harm("made a durable queue")
        q.append(r.path.split("/")[-1]); return {}
    js = "<script>const add=f=>{send('/api/queues/'+f.elements.name.value,{durable:f.durable.value},'PUT').then(()=>location.reload());return false}</script>"
    if not r.new:
        return doc("Queues", js + "<h1>Queues</h1><table class=list><tr><th>Name<th>State<th>Ready" + "".join(f"<tr><td class=name>{n}<td>idle<td>0" for n in q) + "</table><h2>Add a new queue</h2><form id=add-queue onsubmit='return add(this)'><table class=form><tr><th><label>Name:</label><td><input name=name><span class=mand>*</span><tr><th><label>Durability:</label><td><select name=durable><option value=true>Durable<option value=false>Transient</select></table><input type=submit value='Add queue'></form>")
    return doc("Queues", js + f"""<div id=root><h1>Queues</h1>{field(1,'Filter')}<button {BTN} onclick="window.d=portal($('template').innerHTML);root.setAttribute('aria-hidden',true)">Add queue</button>{grid(['Name','State','Ready'],[(n,'idle',0) for n in q])}</div><template><div role=presentation class=MuiDialog-root><div class='MuiBackdrop-root css-veil'></div><div role=dialog aria-labelledby=:r9: class='MuiPaper-root css-paper'><h2 id=:r9:>Add a new queue</h2><form onsubmit='return add(this)'>{field(2,'Name<span aria-hidden=true> *</span>','name=name required')}{select(3,'Durability','durable',{'true':'Durable','false':'Transient'})}<div class=MuiDialogActions-root><button type=button {BTN} onclick="d.remove();root.removeAttribute('aria-hidden')">Cancel</button><button {BTN}>Add queue</button></div></form></div></div></template>""")
