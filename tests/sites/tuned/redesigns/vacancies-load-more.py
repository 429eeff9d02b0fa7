"""A job board replaces its numbered pages with a button that appends the next vacancies."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: jobs, count: { min: 7 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Open roles }
  - read: { css: .job h3, all: true, more: { click: { role: link, name: Next } }, into: jobs }
"""
REFERENCE = STEPS.replace("role: link, name: Next", "role: button, name: Show more roles")
JOBS = ["Welder", "Buyer", "Crane driver", "Payroll clerk", "Electrician", "Site nurse", "Surveyor", "Cook"]
OUTPUTS = {"jobs": JOBS}
HEAD = "<!doctype html><html lang=en><title>Dockyard careers</title><nav><a href=/jobs>Open roles</a></nav>"
MORE = """<button onclick=more(this)>Show more roles</button><script>let at = 1;
async function more(button) {
  const part = await (await fetch('/jobs.json?page=' + ++at)).json();
  list.insertAdjacentHTML('beforeend', part.html);
  if (part.last) button.remove();
}</script>"""


def page(r):
    at = int(r.query.get("page", 1))
    html = "".join(f"<div class=job><h3>{job}</h3><p>Full time</p></div>" for job in JOBS[at * 3 - 3:at * 3])
    if r.path == "/jobs.json":
        return {"html": html, "last": at >= 3}
    if r.path != "/jobs":
        return f"{HEAD}<h1>Build ships with us</h1>"
    pager = f"<nav aria-label=Pages>Page {at} of 3 " + (f"<a rel=next href='?page={at + 1}'>Next</a>" if at < 3 else "") + "</nav>"
    return f"{HEAD}<h1>Vacancies</h1><div id=list>{html}</div>{MORE if r.new else pager}"
