"""A CI server's pipeline list is rewritten in Vue. Its tabs get ARIA roles and its rows get test ids."""
from typing import Any

from components import ICON, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: pipelines, count: { min: 1 }, matches: '^#\\d+$' }, { page: url, contains: scope=finished }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/pipelines"
  - click: { css: .js-pipelines-tab-finished }
  - wait: { url: scope=finished }
  - read: { css: ".ci-table .pipeline-id", all: true, into: pipelines }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/pipelines"
  - click: { testid: pipelines-tab-finished }
  - read: { testid: pipeline-url-link, all: true, into: pipelines }
"""
OUTPUTS = {"pipelines": ["#9041", "#9038", "#9035"]}
RUNS = [(9044, "running", "Bump the base image"), (9041, "passed", "Cache the lock file"), (9038, "failed", "Split the test job"), (9035, "passed", "Fix the date parser")]


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm(f"sent {r.path}")
        return {}
    scope = r.query.get("scope", "all")
    runs = [run for run in RUNS if scope == "all" or (scope == "finished" and run[1] != "running")]
    nav = "<a href=/issues>Issues</a> <a href=/merge_requests>Merge requests</a> <a href=/pipelines>Pipelines</a>"
    if not r.new:
        tabs = "".join(f"<li><a class=js-pipelines-tab-{s.lower()} href=?scope={s.lower()}>{s}</a>" for s in ("All", "Finished", "Branches", "Tags"))
        rows = [(f"<span class='ci-status ci-{s}'>{s}</span>", f"<a href=/pipelines/{n}><span class=pipeline-id>#{n}</span></a>", title) for n, s, title in runs]
        return doc("Pipelines", f"<header class=navbar>{nav}</header><ul class=nav-links>{tabs}</ul><a class='btn btn-success' href=/pipelines/new>Run Pipeline</a><div class=ci-table>{table('runs', ['Status', 'Pipeline', 'Commit'], rows)}</div>")
    badge = " <span class='badge gl-badge gl-tab-counter-badge'>4</span>"
    tabs = "".join(f"<li role=presentation class=nav-item><a role=tab aria-selected={str(s.lower() == scope).lower()} class='nav-link gl-tab-nav-item' data-testid=pipelines-tab-{s.lower()} href=?scope={s.lower()}>{s}{badge * (s == 'All')}</a>" for s in ("All", "Finished", "Branches", "Tags"))
    body = "".join(f"""<tr data-testid=pipeline-table-row><td data-label=Status><a class=ci-icon data-testid=ci-icon href=/pipelines/{n}>{ICON}{s.title()}</a>
    <td data-label=Pipeline><div><a class='gl-link commit-row-message' href=/commit/{n}>{title}</a></div><a class='gl-link gl-mr-1' data-testid=pipeline-url-link href=/pipelines/{n}>#{n}</a> <a class=ref-name href=/tree/main>main</a>
    <td><button class='btn gl-button btn-icon' aria-label='Retry all failed jobs' onclick="send('/pipelines/{n}/retry')">{ICON}</button>""" for n, s, title in runs)
    return doc("Pipelines", f"""<nav class=super-sidebar aria-label=Primary>{nav}</nav><main><ul role=tablist class='nav gl-tabs-nav css-flex'>{tabs}</ul>
    <button class='btn gl-button btn-default' onclick="send('/reset_cache')">Clear runner caches</button> <a class='btn gl-button btn-confirm' href=/pipelines/new>New pipeline</a>
    <table class='table b-table gl-table'><thead><tr><th>Status<th>Pipeline<th><tbody>{body}</table></main>""")
