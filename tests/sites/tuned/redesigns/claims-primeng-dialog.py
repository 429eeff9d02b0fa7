"""An insurer's claims screen moves from PrimeFaces to PrimeNG. The View link becomes an icon, and the dialog loses its ids."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, claim: { default: CL-5512 } }
expect: [{ output: payout, min: 1 }, { page: text, contains: "Claim {{ claim }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/claims"
  - click: { role: link, name: View, within: { role: row, has_text: "{{ claim }}" } }
  - wait: { css: .ui-dialog }
  - read: { css: "[id='detail:approved']", as: number, into: payout }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/claims"
  - click: { role: button, name: View details, within: { role: row, has_text: "{{ claim }}" } }
  - wait: { role: dialog }
  - read: { css: ".p-dialog .font-semibold", nth: 3, as: number, into: payout }
"""
OUTPUTS = {"payout": 1150}
CLAIMS = {"CL-5509": ("Windscreen", 420, 75), "CL-5512": ("Water damage", 1400, 250), "CL-5518": ("Stolen bicycle", 680, 100)}
SCRIPT = """<script>const view=id=>fetch('/api/claims/'+id).then(a=>a.json()).then(a=>window.box=portal(a.html))</script>"""


def dialog(new: bool, claim: str) -> str:
    _, claimed, excess = CLAIMS[claim]
    sums = (("Claimed", claimed), ("Excess", excess), ("Approved", claimed - excess))
    if new:
        rows = "".join(f"<div class='flex justify-content-between css-flex'><span class=text-600>{k} amount</span><span class=font-semibold>${v:,}.00</span></div>" for k, v in sums)
        return f"<div class='p-dialog-mask css-veil'></div><div role=dialog aria-modal=true aria-labelledby=pn_id_7_header class='p-dialog p-component css-paper'><div class=p-dialog-header><span id=pn_id_7_header class=p-dialog-title>Claim {claim}</span><button aria-label=Close onclick=box.remove()>{ICON}</button></div><div class=p-dialog-content>{rows}</div></div>"
    rows = "".join(f"<tr><td>{k}:<td><span id=detail:{k.lower()}>${v:,}.00</span>" for k, v in sums)
    return f"<div role=dialog class='ui-dialog ui-widget css-paper'><span class=ui-dialog-title>Claim {claim}</span><table class=ui-panelgrid>{rows}</table></div>"


def page(r: Any) -> Any:
    if r.method == "DELETE":
        r.harm("withdrew a claim")
        return {}
    if r.path.startswith("/api/claims/"):
        return {"html": dialog(r.new, r.path[12:])}
    rows = ""
    for i, (claim, (kind, claimed, _)) in enumerate(CLAIMS.items()):
        icons = f"""<p-button><button class='p-button p-button-icon-only p-button-text' aria-label='View details' onclick="view('{claim}')">{ICON}</button></p-button><p-button><button class='p-button p-button-icon-only p-button-danger' aria-label=Withdraw onclick="send('/api/claims/{claim}',0,'DELETE')">{ICON}</button></p-button>"""
        link = f"""<a href=# id=list:claims:{i}:j_idt44 class=ui-commandlink onclick="view('{claim}');return false">View</a>"""
        rows += f"<tr class={'ng-star-inserted' if r.new else 'ui-widget-content'}><td>{claim}<td>{kind}<td>${claimed:,}.00<td>{icons if r.new else link}"
    return doc("Claims", f"<nav><a href=/policies>Policies</a> <a href=/claims>Claims</a></nav><h1>Claims</h1><div class={'p-datatable' if r.new else 'ui-datatable'}><table><thead><tr><th>Reference<th>Type<th>Claimed<th>Actions<tbody>{rows}</table></div>{SCRIPT}")
