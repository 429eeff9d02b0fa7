"""A navbar becomes an icon rail, a GET filter form a MUI select with a fetch, and the table a div grid."""
from components import BTN, ICON, doc, grid, select, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: orders, contains: A-102 }, { output: orders, lacks: A-101 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#nav-orders" }
  - select: { label: Status, value: Shipped }
  - click: { role: button, name: Filter }
  - read: { css: "#orders tbody td:first-child", all: true, into: orders }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Orders }
  - select: { role: combobox, name: Status, value: Shipped }
  - click: { role: button, name: Apply filters }
  - wait: { text: A-101, state: hidden }
  - read: { css: "[role=gridcell]:first-child", all: true, into: orders }
"""
OUTPUTS = {'orders': ['A-102', 'A-104']}

ORDERS = [("A-101", "Bo Lind", "Open"), ("A-102", "Cy Marsh", "Shipped"), ("A-103", "Di Park", "Open"), ("A-104", "Ed Ross", "Shipped")]


def page(r):
    want = r.query.get("status", "all")
    rows = [o for o in ORDERS if want in ("all", o[2].lower())]
    head = ["Order", "Customer", "Status"]
    if r.path == "/api/orders":
        return {"html": grid(head, rows)}
    if r.new:
        nav = "<nav>" + "".join(f"<a href={p} aria-label={t} class='MuiListItemButton-root css-1uwabd6'>{ICON}</a> " for p, t in [("/", "Dashboard"), ("/orders", "Orders"), ("/customers", "Customers")]) + "</nav>"
        if r.path != "/orders":
            return doc("Shop admin", nav + "<main><h1>Dashboard</h1></main>")
        return doc("Orders", f"""{nav}<main><h1>Orders</h1>{select(1, 'Status', 'status', dict(all='All', open='Open', shipped='Shipped'))}<button {BTN} onclick="fetch('/api/orders?status='+$('input').value).then(r=>r.json()).then(a=>$('.css-out').innerHTML=a.html)">Apply filters</button><button {BTN}>Export</button><div class=css-out>{grid(head, rows)}</div></main>""")
    nav = "<nav class=navbar><a href=/>Dashboard</a> <a id=nav-orders href=/orders>Orders</a> <a href=/customers>Customers</a></nav>"
    if r.path != "/orders":
        return doc("Shop admin", nav + "<h1>Dashboard</h1>")
    return doc("Orders", f"{nav}<div class=container><h1>Orders</h1><form class=form-inline><label for=status>Status</label><select id=status name=status><option value=all>All<option value=open>Open<option value=shipped>Shipped</select><button class=btn>Filter</button></form>{table('orders', head, rows)}</div>")
