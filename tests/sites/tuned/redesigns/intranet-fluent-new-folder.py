"""A document library moves to Fluent UI. New folder goes into a New menu, and the dialog's field and button are reworded."""
from typing import Any

from components import ICON, data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: names, contains: "probe-{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/documents"
  - click: { role: button, name: New Folder }
  - fill: { label: Name, value: "probe-{{ unique }}" }
  - click: { role: button, name: Save }
  - wait: { role: link, name: "probe-{{ unique }}" }
  - read: { css: a.ms-listlink, all: true, into: names }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/documents"
  - click: { role: button, name: New }
  - click: { role: menuitem, name: Folder }
  - fill: { label: Folder name, value: "probe-{{ unique }}" }
  - click: { role: button, name: Create }
  - wait: { role: link, name: "probe-{{ unique }}" }
  - read: { css: "[role=grid] a", all: true, into: names }
"""
OUTPUTS = {}
SCRIPT = """<script>const ask=()=>window.box=portal($('template').innerHTML),save=()=>send('/api/folders',{name:box.querySelector('input').value}).then(()=>location.reload());
const menu=el=>pop(el,'menu','menuitem',['Folder','Document','Spreadsheet'],kind=>kind=='Folder'?ask():send('/api/files',{kind}))</script>"""


def page(r: Any) -> Any:
    names = r.state.setdefault("names", ["Contracts", "Policies", "Templates"])
    if r.method == "POST":
        if r.path == "/api/folders":
            names.append(data(r)["name"])
        else:
            r.harm("made a stray file")
        return {}
    head = "<nav><a href=/>Home</a> <a href=/documents>Documents</a> <a href=/bin>Recycle bin</a></nav><h1>Documents</h1>"
    if not r.new:
        listing = table("onetidDoclibViewTbl0", ["Name", "Modified"], [(f"<a class=ms-listlink href=/documents/{n}>{n}</a>", "Today") for n in names])
        return doc("Documents", f"{head}<div class=ms-cui-ribbon><button>Upload Document</button><button onclick=ask()>New Folder</button></div>{listing}<template><div role=dialog class='ms-dlgContent css-paper'><h2>Create a folder</h2><label for=ccfd_name>Name</label><input id=ccfd_name><button onclick=save()>Save</button><button onclick=box.remove()>Cancel</button></div></template>{SCRIPT}")
    rows = "".join(f"<div role=row class='fui-DataGridRow ___1ufqs6k'><div role=gridcell class=fui-DataGridCell>{ICON}<a class='fui-Link ___m14voj0' href=/documents/{n}>{n}</a></div><div role=gridcell class=fui-DataGridCell>Today</div></div>" for n in names)
    return doc("Documents", f"""<div class=fui-FluentProvider>{head}<div role=toolbar class=fui-Toolbar><button class='fui-Button fui-MenuButton r1alrhcs' aria-haspopup=menu aria-expanded=false onclick=menu(this)>{ICON}New</button><button class='fui-Button r1alrhcs'>{ICON}Upload</button><button class='fui-Button r1alrhcs'>{ICON}Share</button></div>
    <div role=grid class=fui-DataGrid><div role=row><div role=columnheader>Name</div><div role=columnheader>Modified</div></div>{rows}</div></div>
    <template><div class='fui-DialogSurface__backdrop css-veil'></div><div role=dialog aria-modal=true aria-labelledby=dialog-title-r8 class='fui-DialogSurface css-paper'><h2 id=dialog-title-r8>Create a folder</h2><div class=fui-Field><label class=fui-Label for=field-r9__control>Folder name</label><span class=fui-Input><input id=field-r9__control class=fui-Input__input></span></div><div class=fui-DialogActions><button class=fui-Button onclick=save()>Create</button><button class=fui-Button onclick=box.remove()>Cancel</button></div></div></template>{SCRIPT}""")
