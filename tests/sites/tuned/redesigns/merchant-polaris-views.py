"""A merchant's order list moves to Polaris. The status filter and its button become view tabs, and the table gains checkboxes."""
from typing import Any

from components import doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: orders, count: { min: 1 }, matches: '^#\\d{4}$' }, { page: url, contains: status=unfulfilled }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/admin"
  - click: { role: link, name: Orders }
  - select: { label: Status, value: Unfulfilled }
  - click: { role: button, name: Filter }
  - read: { css: "#orders td:first-child a", all: true, into: orders }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/admin"
  - click: { role: link, name: Orders 2 }
  - click: { role: tab, name: Unfulfilled }
  - read: { css: "a[data-primary-link]", all: true, into: orders }
"""
OUTPUTS = {"orders": ["#1048", "#1046"]}
ORDERS = [(1048, "Unfulfilled", "$62.00"), (1047, "Fulfilled", "$18.50"), (1046, "Unfulfilled", "$240.00"), (1045, "Returned", "$35.00")]
VIEWS = ("All", "Unfulfilled", "Fulfilled", "Returned")


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("archived orders")
        return {}
    count = " <span class=Polaris-Navigation__Badge>2</span>" * r.new
    nav = f"<nav class={'Polaris-Navigation' if r.new else 'sidebar'}><a href=/admin>Home</a> <a href=/admin/orders>Orders{count}</a> <a href=/admin/drafts>Draft orders</a> <a href=/admin/products>Products</a></nav>"
    if r.path != "/admin/orders":
        return doc("Home", f"{nav}<h1>Home</h1><p>Sales today: $80.50")
    status = r.query.get("status", "all")
    orders = [order for order in ORDERS if status in ("all", order[1].lower())]
    if not r.new:
        options = "".join(f"<option value={v.lower()} {'selected' * (v.lower() == status)}>{v}" for v in VIEWS)
        return doc("Orders", f"{nav}<h1>Orders</h1><form><label for=status>Status</label><select id=status name=status>{options}</select><button class=btn>Filter</button></form>" + table("orders", ["Order", "Status", "Total"], [(f"<a href=/admin/orders/{n}>#{n}</a>", s, total) for n, s, total in orders]))
    tabs = "".join(f"""<li role=presentation class=Polaris-Tabs__TabContainer><button role=tab class=Polaris-Tabs__Tab aria-selected={str(v.lower() == status).lower()} onclick="location.search='status={v.lower()}'">{v}</button>""" for v in VIEWS)
    rows = "".join(f"<tr class=Polaris-IndexTable__TableRow><td><input type=checkbox class=Polaris-Checkbox__Input aria-label='Select order'><td class=Polaris-IndexTable__TableCell><a data-primary-link href=/admin/orders/{n}><span class=Polaris-Text--semibold>#{n}</span></a><td>{total}<td><span class=Polaris-Badge>{s}</span>" for n, s, total in orders)
    return doc("Orders", f"""{nav}<main class=Polaris-Page><h1>Orders</h1><button class=Polaris-Button>Export</button><button class=Polaris-Button onclick="send('/admin/orders/archive')">Archive all</button><ul role=tablist class='Polaris-Tabs css-flex'>{tabs}</ul><table class=Polaris-IndexTable__Table><thead><tr><th><th>Order<th>Total<th>Fulfillment status<tbody>{rows}</table></main>""")
