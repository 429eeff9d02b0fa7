"""A reporting tool adopts Carbon. Its navigation is renamed, and the CSV link moves into an Export menu."""
from typing import Any

from components import ICON, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: file.name, equals: energy-use.csv }, { output: file.size, min: 20 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Reports }
  - click: { role: link, name: Energy use }
  - download: { role: link, name: Download CSV, into: file }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Analytics }
  - click: { role: link, name: Energy use }
  - click: { role: button, name: Export }
  - download: { role: menuitem, name: CSV, into: file }
"""
OUTPUTS = {}
REPORTS = {"occupancy": "Occupancy", "energy-use": "Energy use", "work-orders": "Work orders"}
ROWS = [("North wing", "4120"), ("South wing", "3875"), ("Annex", "960")]


def page(r: Any) -> Any:
    name = r.path.rpartition("/")[2]
    if r.method == "DELETE":
        r.harm("deleted a report")
        return {}
    if "." in name and name.partition(".")[0] in REPORTS:
        return 200, "\n".join(map(",".join, ROWS)), {"Content-Type": "application/octet-stream", "Content-Disposition": f"attachment; filename={name}"}
    links = (("Buildings", "/"), ("Analytics" if r.new else "Reports", "/reports"), ("Alerts", "/alerts"))
    nav = "".join(f"<li><a class={'cds--header__menu-item' if r.new else 'nav-link'} href={url}><span>{text}</span></a>" for text, url in links)
    body = "<h1>Buildings</h1><p>Three buildings are online."
    if name == "reports":
        body = f"<h1>{links[1][0]}</h1>" + "".join(f"<p><a class='{'cds--link cds--tile cds--tile--clickable' if r.new else 'list-group-item'}' href=/reports/{key}>{title}</a>" for key, title in REPORTS.items())
    elif name in REPORTS:
        tools = f"<a class=btn href={name}.csv>Download CSV</a> <a class=btn href={name}.xlsx>Download Excel</a>"
        if r.new:
            items = "".join(f"""<li role=menuitem tabindex=-1 class=cds--menu-item onclick="parentNode.hidden=true;location='{name}.{end}'"><div class=cds--menu-item__label>{label}</div>""" for label, end in (("CSV", "csv"), ("Excel", "xlsx")))
            tools = f"""<section class=cds--table-toolbar aria-label='data table toolbar'><button class='cds--btn cds--btn--danger--ghost' onclick="send('/api/reports/{name}',0,'DELETE')">Delete report</button><button class='cds--btn cds--btn--primary cds--menu-button__trigger' aria-haspopup=true aria-expanded=false onclick="ariaExpanded=!(nextElementSibling.hidden^=1)">Export{ICON}</button><ul role=menu aria-label=Export class=cds--menu hidden>{items}</ul></section>"""
        body = f"<h1>{REPORTS[name]}</h1>{tools}{table('figures', ['Building', 'Total'], ROWS)}"
    return doc("Facilities", f"<header class={'cds--header' if r.new else 'navbar'}><nav><ul class=css-flex>{nav}</ul></nav></header><main>{body}</main>")
