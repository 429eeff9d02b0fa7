"""A status page is rebuilt in Tailwind. Components gain uptime figures, and the history link is renamed."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: api, matches: "Operational|Degraded" }, { output: incidents, count: { min: 1 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: .component-status, within: { css: .component-container, has_text: Public API }, into: api }
  - click: { role: link, name: Incident History }
  - read: { css: .incident-title, all: true, into: incidents }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: span.font-medium, within: { role: listitem, has_text: Public API }, into: api }
  - click: { role: link, name: View history }
  - read: { css: "main h3", all: true, into: incidents }
"""
OUTPUTS = {"api": "Degraded", "incidents": ["Slow API responses", "Delayed webhooks", "Dashboard sign-in errors"]}
COMPONENTS = [("Dashboard", "Operational", "99.98"), ("Public API", "Degraded", "99.71"), ("Webhooks", "Operational", "99.90")]
INCIDENTS = [("Slow API responses", "9 May"), ("Delayed webhooks", "28 April"), ("Dashboard sign-in errors", "3 April")]


def page(r: Any) -> Any:
    if r.new and r.path == "/history":
        body = "<h2 class=text-lg>History</h2>" + "".join(f"<a class='block rounded-lg border p-4' href=/incidents/{i}><h3 class='text-sm font-semibold'>{title}</h3><p class=text-slate-500>{day}</p></a>" for i, (title, day) in enumerate(INCIDENTS))
    elif r.new:
        body = "<h2 class=text-lg>System status</h2><ul class=divide-y>" + "".join(f"<li class='flex items-center p-4 css-flex'>{ICON}<h3 class=grow>{name}</h3><span class=text-slate-400>{uptime}% uptime</span><span class='text-sm font-medium'>{state}</span>" for name, state, uptime in COMPONENTS) + "</ul><a class='rounded-md border px-3' href=/history>View history</a>"
    elif r.path == "/history":
        body = "<h2>Incident History</h2>" + "".join(f"<div class=incident-container><a class=incident-title href=/incidents/{i}>{title}</a><div class=secondary>{day}</div></div>" for i, (title, day) in enumerate(INCIDENTS))
    else:
        body = "".join(f"<div class=component-container><span class=name>{name}</span> <span class=component-status>{state}</span></div>" for name, state, _ in COMPONENTS) + "<div class=page-footer><a href=/history>Incident History</a></div>"
    return doc("Relay status", f"<header><h1>Relay status</h1><a href=/report>Report a problem</a> <a href=/subscribe>Subscribe to updates</a></header><main>{body}</main>")
