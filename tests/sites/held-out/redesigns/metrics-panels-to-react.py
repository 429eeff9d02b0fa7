"""A metrics dashboard drops its Angular panels. The range picker is relabelled, and stat panels become sections with test ids."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: error_rate, min: 0, max: 2 }, { page: url, contains: from=now-24h }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/d/api"
  - click: { css: .gf-timepicker-nav-btn }
  - click: { text: Last 24 hours }
  - read: { css: .singlestat-panel-value, within: { css: .panel-container, has_text: Error rate }, as: number, into: error_rate }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/d/api"
  - click: { testid: data-testid TimePicker Open Button }
  - click: { text: Last 24 hours }
  - read: { css: span, within: { role: region, name: Error rate }, as: number, into: error_rate }
"""
OUTPUTS = {"error_rate": 0.42}
RANGES = {"now-1h": "Last 1 hour", "now-6h": "Last 6 hours", "now-24h": "Last 24 hours", "now-7d": "Last 7 days"}


def page(r: Any) -> Any:
    since = r.query.get("from", "now-6h")
    day = since == "now-24h"
    stats = (("Requests per second", "812" if day else "940"), ("Error rate", "0.42%" if day else "0.18%"), ("Latency p95", "0.31 s" if day else "0.27 s"))
    toggle = """onclick="$('#TimePickerContent').hidden^=1" """
    if not r.new:
        ranges = "".join(f"<li ng-repeat='option in section'><a href=?from={key}>{label}</a>" for key, label in RANGES.items())
        panels = "".join(f"<div class=panel-container><div class=panel-header><span class=panel-title-text>{title}</span></div><div class=singlestat-panel><span class=singlestat-panel-value>{value}</span></div></div>" for title, value in stats)
        return doc("API overview", f"<div class=navbar><a href=/dashboards>API overview</a> <button class='btn navbar-button'>Share</button><button class='btn navbar-button gf-timepicker-nav-btn' {toggle}>{RANGES[since]}</button></div><ul id=TimePickerContent hidden>{ranges}</ul><div class='dashboard-container css-flex'>{panels}</div>")
    ranges = "".join(f"""<li class=css-1vlxq4d><input type=checkbox id=range-{key} style='opacity:0;width:0' onchange="location.search='from={key}'"><label for=range-{key}>{label}</label>""" for key, label in RANGES.items())
    panels = "".join(f"<section class=css-1ygmxfd-panel-container aria-labelledby=':r{i}:' data-testid='data-testid Panel header {title}'><div data-testid=header-container><h2 id=':r{i}:' title='{title}'>{title}</h2><button aria-label='Menu for panel {title}'>{ICON}</button></div><div data-testid='data-testid panel content'><div style=font-size:40px><span>{value}</span></div></div></section>" for i, (title, value) in enumerate(stats))
    return doc("API overview", f"""<header><nav aria-label=Breadcrumbs><a href=/>Home</a> <a href=/dashboards>Dashboards</a> API overview</nav><button class=css-td06pi-button>Edit</button><button class=css-td06pi-button>Share</button></header>
    <main><button class=css-1r0w1ky-toolbar-button data-testid='data-testid TimePicker Open Button' aria-label='Time range selected: {RANGES[since]}' aria-controls=TimePickerContent {toggle}>{ICON}<span>{RANGES[since]}</span></button><button aria-label='Zoom out time range'>{ICON}</button><button data-testid='data-testid RefreshPicker run button'>Refresh</button>
    <section id=TimePickerContent hidden><input placeholder='Search quick ranges'><ul>{ranges}</ul></section><div class='react-grid-layout css-flex'>{panels}</div></main>""")
