"""A timesheet goes from Material-UI 4 to MUI 6. Its select changes role, JSS classes go, and the save button is reworded."""
from typing import Any

from components import BTN, data, doc, field, select

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: message, contains: 1.5 h on Internal }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/time"
  - click: { css: "#mui-component-select-project" }
  - click: { role: option, name: Internal }
  - fill: { label: Hours, value: "1.5" }
  - fill: { label: Notes, value: "Probe {{ unique }}" }
  - click: { role: button, name: Save }
  - read: { css: .MuiSnackbarContent-message, into: message }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/time"
  - click: { role: combobox, name: Project }
  - click: { role: option, name: Internal }
  - fill: { label: Hours, value: "1.5" }
  - fill: { label: Notes (optional), value: "Probe {{ unique }}" }
  - click: { role: button, name: Save entry }
  - read: { css: .MuiAlert-message, into: message }
"""
OUTPUTS = {"message": "Logged 1.5 h on Internal"}
PROJECTS = {"website": "Website", "internal": "Internal", "support": "Support"}
SCRIPT = """<script>const save=form=>send('/api/entries',Object.fromEntries(new FormData(form))).then(a=>portal(a.html))</script>"""


def page(r: Any) -> Any:
    if r.path == "/api/week/submit":
        r.harm("submitted and locked the week")
        return {}
    if r.method == "POST":
        sent = data(r)
        if sent.get("project") != "internal":
            r.harm("billed time to a client")
        text = f"Logged {sent.get('hours')} h on {PROJECTS.get(sent.get('project'))}"
        root, message = ("MuiAlert-root MuiAlert-colorSuccess", "MuiAlert-message") if r.new else ("MuiSnackbarContent-root", "MuiSnackbarContent-message")
        return {"html": f"<div class=MuiSnackbar-root><div role=alert class='{root}'><div class={message}>{text}</div></div></div>"}
    project = select(1, "Project", "project", PROJECTS)
    if not r.new:
        project = project.replace('role=combobox tabindex=0 id=":r1:"', "role=button tabindex=0 id=mui-component-select-project")
    kind = select(4, "Activity", "activity", {"work": "Work", "meeting": "Meeting"}) * r.new
    notes, save = ("Notes (optional)", "Save entry") if r.new else ("Notes", "Save")
    return doc("Timesheet", f"""<header class=MuiAppBar-root><a href=/time>Timesheet</a> <a href=/leave>Leave</a> <button {BTN} onclick="send('/api/week/submit')">Submit week</button></header>
    <main class='{'MuiBox-root css-1oqqzyl' if r.new else 'makeStyles-content-4'}'><h1>This week</h1><p>Monday 7.5 h, Tuesday 8 h</p><form onsubmit="event.preventDefault();save(this)">{project}{kind}{field(2, 'Hours', 'name=hours')}{field(3, notes, 'name=notes')}<button type=reset {BTN}>Clear</button><button {BTN}>{save}</button></form></main>{SCRIPT}""")
