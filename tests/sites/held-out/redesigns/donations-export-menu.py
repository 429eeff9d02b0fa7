"""A charity's two download links are gathered under one Export button, with shorter words."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: file.name, equals: donations.csv }, { output: file.size, min: 10 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Donations }
  - download: { role: link, name: Download as CSV, into: file }
"""
REFERENCE = STEPS.replace("  - download", "  - click: { text: Export }\n  - download").replace("Download as CSV", "CSV")
HEAD = "<!doctype html><html lang=en><title>Giving desk</title><nav><a href=/>Home</a> <a href=/donations>Donations</a></nav>"
OLD = "<a href=/export/donations.tsv>Download as TSV</a> <a href=/export/donations.csv>Download as CSV</a>"
NEW = """<details class=dropdown><summary>Export</summary>
<ul><li><a href=/export/donations.csv>CSV</a><li><a href=/export/donations.tsv>TSV</a></ul></details>"""


def page(r):
    if r.path.startswith("/export/"):
        name = r.path.removeprefix("/export/")
        text = "month,total\nMay,1840\n".replace(",", "," if name.endswith("csv") else "\t")
        return 200, text, {"Content-Type": "text/plain", "Content-Disposition": f"attachment; filename={name}"}
    if r.path == "/donations":
        return f"{HEAD}<h1>Donations</h1>{NEW if r.new else OLD}<table><tr><th>Month<th>Total<tr><td>May<td>£1,840</table>"
    return f"{HEAD}<h1>Good morning</h1>"
