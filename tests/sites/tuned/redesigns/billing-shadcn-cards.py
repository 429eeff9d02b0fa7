"""A team's settings are rebuilt with shadcn. Billing becomes a Radix tab with a longer name, and its facts become cards."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: plan, equals: Team }, { output: next_charge, min: 1, max: 500 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Settings }
  - click: { role: link, name: Billing }
  - read: { css: dd.plan-name, into: plan }
  - read: { css: dd.next-charge, as: number, into: next_charge }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Settings }
  - click: { role: tab, name: Plan & billing }
  - read: { css: "[data-slot=card-title]", nth: 1, into: plan }
  - read: { css: "[data-slot=card-title]", nth: 3, as: number, into: next_charge }
"""
OUTPUTS = {"plan": "Team", "next_charge": 144}
SCRIPT = """<script>function show(n){$$('[role=tab]').forEach((t,i)=>{t.ariaSelected=i==n;t.dataset.state=i==n?'active':'inactive'});$$('[role=tabpanel]').forEach((p,i)=>p.hidden=i!=n)}show(0)</script>"""


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("cancelled the subscription")
        return {}
    links = "".join(f"<li data-sidebar=menu-item><a data-sidebar=menu-button href={u}><span>{t}</span></a>" if r.new else f"<li class=nav-item><a class=nav-link href={u}>{t}</a>" for t, u in (("Boards", "/"), ("Inbox", "/inbox"), ("Settings", "/settings")))
    nav = f"<nav><ul>{links}</ul></nav>"
    if not r.path.startswith("/settings"):
        return doc("Boards", f"{nav}<h1>Boards</h1><p>Roadmap, Hiring, Launch")
    if not r.new:
        facts = "<dl><dt>Plan<dd class=plan-name>Team<dt>Seats<dd>12<dt>Next charge<dd class=next-charge>$144.00</dl>" if r.path == "/settings/billing" else "<p>Workspace: Studio"
        return doc("Settings", f"{nav}<h1>Settings</h1><div class=list-group><a href=/settings>General</a> <a href=/settings/members>Members</a> <a href=/settings/billing>Billing</a></div>{facts}")
    cards = "".join(f"<div data-slot=card class='bg-card rounded-xl border py-6 shadow-sm'><div data-slot=card-header><div data-slot=card-description class='text-muted-foreground text-sm'>{k}</div><div data-slot=card-title class='text-2xl font-semibold'>{v}</div></div><div data-slot=card-footer>{note}</div></div>" for k, v, note in (("Current plan", "Team", "$12.00 a seat"), ("Seats", "12", "3 unused"), ("Next charge", "$144.00", "Due on 1 June")))
    panes = {"General": "<p>Workspace: Studio</p>", "Members": "<p>9 members</p>", "Plan &amp; billing": f"""<div class='grid gap-4 css-flex'>{cards}</div><button data-slot=button class=bg-destructive onclick="send('/api/subscription/cancel')">Cancel subscription</button>"""}
    tabs = "".join(f"<button role=tab data-slot=tabs-trigger id=radix-_r_2_-trigger-{i} aria-controls=radix-_r_2_-content-{i} onmousedown=show({i})>{t}</button>" for i, t in enumerate(panes))
    content = "".join(f"<div role=tabpanel id=radix-_r_2_-content-{i} aria-labelledby=radix-_r_2_-trigger-{i}>{pane}</div>" for i, pane in enumerate(panes.values()))
    return doc("Settings", f"{nav}<main><h1>Settings</h1><div role=tablist data-slot=tabs-list>{tabs}</div>{content}</main>{SCRIPT}")
