"""A build server modernises its job page. Table forms become divs, and the side links become reworded buttons in an app bar."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: notice, contains: "scheduled on release" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: smoke-tests }
  - click: { role: link, name: Build with Parameters }
  - fill: { css: "input.setting-input[name=value]", value: release }
  - click: { css: "#yui-gen1-button" }
  - read: { css: "#notification-bar", into: notice }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: smoke-tests }
  - click: { role: link, name: Run with parameters }
  - fill: { css: .jenkins-input, value: release }
  - click: { role: button, name: Build }
  - read: { css: "#notification-bar", into: notice }
"""
OUTPUTS = {"notice": "Build #58 scheduled on release"}
JOBS = ("deploy-production", "nightly-backup", "smoke-tests")


def page(r: Any) -> Any:
    head = "<header id=page-header><a href=/>Dashboard</a> <input name=q role=searchbox placeholder=Search></header>"
    if not r.path.startswith("/job/"):
        rows = "".join(f"<tr id=job_{j}><td>{ICON}<td><a class='{'jenkins-table__link ' * r.new}model-link' href=/job/{j}/>{j}</a><td>3 hr" for j in JOBS)
        return doc("Dashboard", f"{head}<table id=projectstatus class='{'jenkins-table' if r.new else 'pane bigtable'}'><tr><th>S<th>Name<th>Last Success{rows}</table>")
    job, _, action = r.path[5:].partition("/")
    if r.method == "POST" and (job, action) != ("smoke-tests", "build"):
        r.harm(f"sent {r.path}")
    if r.new:
        side = f"""<div class=jenkins-app-bar><h1>{job}</h1><div class=jenkins-app-bar__controls><a class='jenkins-button jenkins-!-build-color' href=/job/{job}/build>{ICON}Run with parameters</a> <a class=jenkins-button href=/job/{job}/configure>{ICON}Configure</a> <button class='jenkins-button jenkins-!-destructive-color' onclick="send('/job/{job}/doDelete')">Delete Project</button></div></div>"""
        form = f"<div class=jenkins-form-item><div class=jenkins-form-label>BRANCH</div><div class=jenkins-form-description>The branch to test</div><div class=setting-main><input name=value class=jenkins-input value=main></div></div><div id=bottom-sticker><button class='jenkins-button jenkins-button--primary'>{ICON}Build</button> <a class=jenkins-button href=/job/{job}/>Cancel</a></div>"
    else:
        side = f"<div id=tasks><div class=task><a class=task-link href=/job/{job}/build>Build with Parameters</a></div><div class=task><a class=task-link href=/job/{job}/configure>Configure</a></div></div><h1>Project {job}</h1>"
        form = "<table class=parameters><tr><td class=setting-name>BRANCH<td class=setting-main><input name=value class=setting-input value=main><tr><td><td class=setting-description>The branch to test</table><span class='yui-button primary'><button id=yui-gen1-button>Build</button></span>"
    if r.method == "POST":
        body = f"<div id=notification-bar class={'jenkins-notification' if r.new else 'notif-alert-success'}>Build #58 scheduled on {r.form.get('value')}</div>"
    else:
        body = f"<p>This build requires parameters:</p><form method=post name=parameters>{form}</form>" if action == "build" else "<h2>Permalinks</h2><a href=57/>Last build (#57)</a>"
    return doc(job, head + side + body)
