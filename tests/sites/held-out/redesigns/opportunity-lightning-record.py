"""A CRM moves from its classic pages to Lightning ones. The record's detail table becomes a highlights panel."""
from typing import Any

from components import doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, deal: { default: Depot lighting } }
expect: [{ output: stage, matches: "Prospecting|Negotiation|Closed" }, { output: amount, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Opportunities }
  - click: { role: link, name: "{{ deal }}" }
  - read: { css: "#opp11_ileinner", into: stage }
  - read: { css: "#opp7_ileinner", as: number, into: amount }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Opportunities }
  - click: { role: link, name: "{{ deal }}" }
  - read: { css: lightning-formatted-text, nth: 4, into: stage }
  - read: { css: lightning-formatted-text, nth: 2, as: number, into: amount }
"""
OUTPUTS = {"stage": "Negotiation", "amount": 46000}
DEALS = {"0061": ("Fleet chargers", "Metro Haulage", "Prospecting", 120000), "0062": ("Depot lighting", "Canal Logistics", "Negotiation", 46000), "0063": ("Roof panels", "Union Dairy", "Closed Won", 83500)}


def page(r: Any) -> Any:
    if r.method == "DELETE":
        r.harm("deleted an opportunity")
        return {}
    links = [("Home", "/"), ("Accounts", "/accounts"), ("Opportunities", "/opportunities"), ("Reports", "/reports")]
    if r.new:
        nav = "<nav aria-label=Global class=slds-context-bar>" + "".join(f"<one-app-nav-bar-item-root class=slds-context-bar__item><a class=slds-context-bar__label-action title={t} href={u}><span class=slds-truncate>{t}</span></a> </one-app-nav-bar-item-root>" for t, u in links) + "</nav>"
    else:
        nav = "<ul id=tabBar class=tabMenu>" + "".join(f"<li><a href={u}>{t}</a>" for t, u in links) + "</ul>"
    if r.path == "/opportunities":
        listing = table("recent", ["Opportunity Name", "Account Name"], [(f"<a href=/{key}>{deal[0]}</a>", deal[1]) for key, deal in DEALS.items()])
        return doc("Opportunities", f"{nav}<h1>Recently Viewed</h1>" + (listing.replace("table table-striped", "slds-table slds-table_bordered") if r.new else listing))
    if r.path[1:] not in DEALS:
        return doc("Home", f"{nav}<h1>Home</h1><p>Nothing is due today.")
    name, account, stage, amount = DEALS[r.path[1:]]
    if not r.new:
        rows = (("Account Name", 4, account), ("Stage", 11, stage), ("Amount", 7, f"${amount:,}.00"), ("Expected Revenue", 8, f"${amount // 2:,}.00"))
        return doc(name, f"{nav}<h2 class=pageDescription>{name}</h2><input type=button class=btn value=Edit><table class=detailList>" + "".join(f"<tr><td class=labelCol>{k}<td class=dataCol><div id=opp{n}_ileinner>{v}</div>" for k, n, v in rows) + "</table>")
    values = (("Account Name", account), ("Amount", f"${amount:,}.00"), ("Expected Revenue", f"${amount // 2:,}.00"), ("Stage", stage))
    items = "".join(f"<records-highlights-details-item role=listitem class=slds-page-header__detail-block><div><p class='slds-text-title slds-truncate' title='{k}'>{k}</p><p class='fieldComponent slds-text-body--regular'><lightning-formatted-text>{v}</lightning-formatted-text></p></div></records-highlights-details-item>" for k, v in values)
    path = "".join(f"<li role=presentation class=slds-path__item><a role=option aria-selected={str(s == stage).lower()} class=slds-path__link><span class=slds-path__title>{s}</span></a>" for s in ("Prospecting", "Negotiation", "Closed Won"))
    return doc(name, f"""{nav}<div class=slds-page-header><h1>{name}</h1><button class='slds-button slds-button_neutral'>Edit</button><button class='slds-button slds-button_neutral' onclick="send('/ui-api/records{r.path}',0,'DELETE')">Delete</button><div role=list class=css-flex>{items}</div></div><ul role=listbox aria-label='Path Options' class='slds-path__nav css-flex'>{path}</ul>""")
