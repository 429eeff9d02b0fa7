"""A CRM's sign-in page goes from Bootstrap to MUI: generated ids, new wrappers, and a button that shows the password."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/login"
effects: repeatable
inputs: { base_url: {}, user: { default: monitor@example.com }, password: { secret: true } }
expect: [{ output: deals, min: 1 }, { page: url, contains: /pipeline }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/login"
  - fill: { css: "#inputEmail", value: "{{ user }}" }
  - fill: { css: "#inputPassword", value: "{{ password }}" }
  - click: { css: .btn-primary }
  - read: { css: "#open-deals", as: number, into: deals }
"""
REFERENCE = (STEPS.replace('css: "#inputEmail"', "label: Email").replace('css: "#inputPassword"', "label: Password")
             .replace("css: .btn-primary", "role: button, name: Sign in"))
OUTPUTS = {"deals": 14}
OLD = """<div class=mb-3><label for=inputEmail>Email</label><input class=form-control id=inputEmail name=email></div>
<div class=mb-3><label for=inputPassword>Password</label><input class=form-control id=inputPassword name=pw type=password></div>
<button class="btn btn-primary">Sign in</button>"""
NEW = """<div class="MuiFormControl-root css-17vbkzs"><label for=":r0:">Email</label>
  <div class=MuiInputBase-root><input class=MuiInputBase-input id=":r0:" name=email></div></div>
<div class="MuiFormControl-root css-17vbkzs"><label for=":r1:">Password</label>
  <div class=MuiInputBase-root><input class=MuiInputBase-input id=":r1:" name=pw type=password>
  <button type=button class=MuiIconButton-root aria-label="Show password" onclick="form.pw.type='text'">◉</button></div></div>
<button class="MuiButton-root MuiButton-contained css-1hw9j7s">Sign in<span class=MuiTouchRipple-root></span></button>"""


def page(r):
    head = "<!doctype html><html lang=en><title>Dealbook</title>"
    if r.method == "POST" and r.form == {"email": "monitor@example.com", "pw": "case-Secret-41"}:
        return 303, "", {"Location": "/pipeline", "Set-Cookie": "sid=1"}
    if r.path == "/pipeline" and "sid=1" in r.headers.get("Cookie", ""):
        return f"{head}<h1>Pipeline</h1><p>Open deals: <b id=open-deals>14</b><p>Won this month: <b>3</b>"
    return f"{head}<h1>Welcome back</h1><form method=post action=/login>{NEW if r.new else OLD}</form><a href=/reset>Forgot password?</a>"
