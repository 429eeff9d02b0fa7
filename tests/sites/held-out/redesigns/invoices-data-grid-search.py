"""An invoice table becomes a MUI DataGrid, whose quick filter has no button. Amount is now called Total."""
from typing import Any

from components import BTN, ICON, doc, grid, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, invoice: { default: INV-2207 } }
expect: [{ output: amount, min: 1 }, { page: text, contains: "{{ invoice }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/invoices"
  - fill: { css: "#q", value: "{{ invoice }}" }
  - press: Enter
  - read: { role: cell, column: Amount, within: { role: row, has_text: "{{ invoice }}" }, as: number, into: amount }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/invoices"
  - fill: { role: searchbox, value: "{{ invoice }}" }
  - read: { role: gridcell, nth: 5, within: { role: row, has_text: "{{ invoice }}" }, as: number, into: amount }
"""
OUTPUTS = {"amount": 1284.5}
INVOICES = [("INV-2205", "Harbour Foods", "Paid", "$70.00", "$420.00"), ("INV-2206", "Northside Print", "Overdue", "$16.00", "$96.00"), ("INV-2207", "Quarry Supplies", "Sent", "$214.08", "$1,284.50"), ("INV-2208", "Harbour Foods", "Draft", "$52.00", "$312.00")]
NAV = "<a href=/>Dashboard</a> <a href=/invoices>Invoices</a> <a href=/clients>Clients</a>"


def page(r: Any) -> Any:
    if r.method == "DELETE":
        r.harm("deleted an invoice")
        return {}
    if not r.new:
        rows = [(n, client, status, total) for n, client, status, _, total in INVOICES if r.query.get("q", "") in n]
        return doc("Invoices", f"<nav class=navbar>{NAV}</nav><h1>Invoices</h1><form class=form-inline><input id=q name=q class=form-control placeholder='Invoice no. or client'><button class=btn>Go</button></form>{table('invoices', ['Number', 'Client', 'Status', 'Amount'], rows)}")
    cells = [(n, client, f"<div class=MuiChip-root><span class=MuiChip-label>{status}</span></div>", tax, total, f"""<button class=MuiIconButton-root aria-label=Delete onclick="send('/api/invoices/{n}',0,'DELETE')">{ICON}</button>""") for n, client, status, tax, total in INVOICES]
    return doc("Invoices", f"""<header class=MuiAppBar-root><nav>{NAV}</nav></header><main><h4 class=MuiTypography-h4>Invoices</h4><a {BTN} href=/invoices/new>New invoice</a>
    <div class=MuiDataGrid-toolbarContainer><button {BTN}>Columns</button><button {BTN}>Export</button><div class='MuiTextField-root MuiDataGrid-toolbarQuickFilter'>{ICON}<input id=":r4:" type=search aria-label=Search placeholder=Search… class=MuiInput-input oninput="$$('.MuiDataGrid-row').slice(1).forEach(row=>row.style.display=row.textContent.includes(this.value)?'':'none')"></div></div>
    {grid(['Number', 'Client', 'Status', 'Tax', 'Total', ''], cells)}</main>""")
