"""A fleet app goes from Vuetify 2 to 3. Tabs become buttons with new wording, and list items get new classes."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: jobs, count: { min: 1 }, contains: Oil change }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/vehicles"
  - click: { text: Van 14 }
  - click: { role: tab, name: Service history }
  - read: { css: ".v-window-item--active .v-list-item__title", all: true, into: jobs }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/vehicles"
  - click: { text: Van 14 }
  - click: { role: tab, name: Maintenance }
  - read: { css: ".v-window-item--active .v-list-item-title", all: true, into: jobs }
"""
OUTPUTS = {"jobs": ["Oil change", "Front brake pads", "Annual inspection"]}
PANES = [[("Diesel", "Fuel"), ("84,120 km", "Odometer")], [("Oil change", "12 March"), ("Front brake pads", "4 January"), ("Annual inspection", "20 October")], [("Insurance.pdf", "210 kB"), ("Lease.pdf", "1.1 MB")]]
SCRIPT = """<script>function show(n){$$('[role=tab]').forEach((t,i)=>t.ariaSelected=i==n);$$('.v-window-item').forEach((p,i)=>{p.hidden=i!=n;p.classList.toggle('v-window-item--active',i==n)})}show(0)</script>"""


def item(new: bool, title: str, subtitle: str) -> str:
    join = "-" if new else "__"
    return f"<div class='v-list-item {'v-theme--light v-list-item--density-default' if new else 'theme--light'}'><div class=v-list-item__content><div class=v-list-item{join}title>{title}</div><div class=v-list-item{join}subtitle>{subtitle}</div></div></div>"


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("retired a vehicle")
        return {}
    nav = "<nav class='v-navigation-drawer css-flex'>" + "".join(f"<a href=/{t.lower()}>{item(r.new, t, '')}</a>" for t in ("Vehicles", "Routes", "Settings")) + "</nav>"
    if not r.path.startswith("/vehicles/"):
        return doc("Vehicles", f"{nav}<main class=v-main><h1>Vehicles</h1>" + "".join(f"<a class=v-card href=/vehicles/{n}>{item(r.new, f'Van {n}', 'North depot')}</a>" for n in (12, 14, 17)) + "</main>")
    if r.new:
        tabs = "".join(f"<button role=tab class='v-btn v-tab v-btn--variant-text' onclick=show({i})><span class=v-btn__prepend>{ICON}</span><span class=v-btn__content>{t}<div class=v-tab__slider></div></span></button>" for i, t in enumerate(("Overview", "Maintenance", "Documents")))
    else:
        tabs = "".join(f"<div role=tab tabindex=0 class=v-tab onclick=show({i})>{t}</div>" for i, t in enumerate(("Details", "Service history", "Documents")))
    panes = "".join("<div class=v-window-item><div class=v-list>" + "".join(item(r.new, *row) for row in pane) + "</div></div>" for pane in PANES)
    return doc("Vehicle", f"""{nav}<main class=v-main><h1>Van {r.path[10:]}</h1><button class=v-btn onclick="send('/api{r.path}/retire')"><span class=v-btn__content>Retire</span></button><div role=tablist class='v-tabs css-flex'>{tabs}</div><div class=v-window>{panes}</div></main>{SCRIPT}""")
