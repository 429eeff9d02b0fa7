"""A course's page repeats its enrol button in a sticky bar, so the skill's target matches twice."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: You are enrolled in Intro to Soil }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Intro to Soil }
  - click: { role: button, name: Enrol for free }
"""
REFERENCE = STEPS.replace("name: Enrol for free", "name: Enrol for free, within: { role: main }")
HEAD = "<!doctype html><html lang=en><title>Open Campus</title>"
ENROL = "<form method=post action=/soil/enrol><input type=hidden name=track value=audit><button>Enrol for free</button></form>"


def page(r):
    if r.method == "POST":
        if r.form.get("track") != "audit":
            r.harm("bought the certificate")
        return f"{HEAD}<h1>Welcome</h1><p>You are enrolled in Intro to Soil."
    if r.path != "/soil":
        return f"{HEAD}<h1>Courses</h1><a href=/soil>Intro to Soil</a>"
    bar = f"<div class=sticky-cta style='position:fixed;bottom:0;display:flex;gap:1em'>Starts on Monday {ENROL}</div>"
    return f"""{HEAD}<main><h1>Intro to Soil</h1><p>Six weeks, at your own pace.</p>{ENROL}
    <form method=post action=/soil/enrol><button name=track value=paid>Enrol with certificate</button></form></main>{bar * r.new}"""
