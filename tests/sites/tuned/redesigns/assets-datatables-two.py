"""An asset register goes to Bootstrap 5 and DataTables 2, which rename the wrappers of the search box and the row count."""
from typing import Any

from components import doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: tags, count: 2, matches: "^AS-" }, { output: summary, contains: of 2 entries }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/assets"
  - fill: { css: "#assets_filter input", value: Projector }
  - read: { css: "#assets tbody td.sorting_1", all: true, into: tags }
  - read: { css: .dataTables_info, into: summary }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/assets"
  - fill: { css: "#dt-search-0", value: Projector }
  - read: { css: "#assets tbody td.sorting_1", all: true, into: tags }
  - read: { css: .dt-info, into: summary }
"""
OUTPUTS = {"tags": ["AS-102", "AS-105"], "summary": "Showing 1 to 2 of 2 entries (filtered from 5 total entries)"}
ASSETS = [("AS-101", "Laptop", "Room 4"), ("AS-102", "Projector", "Hall"), ("AS-103", "Laptop", "Room 7"), ("AS-104", "Scanner", "Office"), ("AS-105", "Projector", "Room 2")]
SCRIPT = """<script>const rows=$$('#assets tbody tr');rows.forEach(row=>row.cells[0].className='sorting_1');
function draw(text){const shown=rows.filter(row=>row.textContent.includes(text));$('#assets tbody').replaceChildren(...shown);
$('#assets_info').textContent=`Showing 1 to ${shown.length} of ${shown.length} entries`+(text?' (filtered from 5 total entries)':'')}draw('')</script>"""


def page(r: Any) -> Any:
    nav = "<nav class=navbar><a href=/assets>Assets</a> <a href=/licences>Licences</a><form action=/lookup><input type=search name=tag class=form-control placeholder='Look up a tag'></form></nav><h1>Assets</h1>"
    listing = table("assets", ["Tag", "Type", "Location"], ASSETS)
    if r.new:
        return doc("Assets", f"""{nav}<div id=assets_wrapper class='dt-container dt-bootstrap5'><div class=dt-length><select id=dt-length-0 class=form-select><option>10<option>25</select><label for=dt-length-0> entries per page</label></div>
        <div class=dt-search><label for=dt-search-0>Search:</label><input type=search id=dt-search-0 class='form-control form-control-sm' aria-controls=assets oninput=draw(value)></div>{listing}<div class=dt-info id=assets_info role=status aria-live=polite></div><div class=dt-paging><button class=page-link aria-current=page>1</button></div></div>{SCRIPT}""")
    return doc("Assets", f"""{nav}<div id=assets_wrapper class='dataTables_wrapper form-inline'><div class=dataTables_length><label>Show <select><option>10<option>25</select> entries</label></div>
    <div id=assets_filter class=dataTables_filter><label>Search:<input type=search class='form-control input-sm' aria-controls=assets oninput=draw(value)></label></div>{listing}<div class=dataTables_info id=assets_info role=status aria-live=polite></div></div>{SCRIPT}""")
