"""A build form goes from a table to divs. Neither has real labels, and the result moves from a pre to line elements."""
from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: log, contains: "Checking out canary" }, { output: log, contains: "Finished: SUCCESS" }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "[name=BRANCH]", value: canary }
  - click: { text: DRY_RUN }
  - click: { role: button, name: Build }
  - read: { css: .font-mono, into: log }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "td.setting-main input[name=BRANCH]", value: canary }
  - check: { css: "td.setting-main input[name=DRY_RUN]" }
  - click: { css: "#yui-gen1-button" }
  - read: { css: pre.console-output, into: log }
"""


def page(r):
    if r.method == "POST":
        if not r.form.get("DRY_RUN") or r.form.get("DEPLOY"): r.harm("a real build")
        ls = ["Started by user monitor", f"Checking out {r.form.get('BRANCH')}", "Finished: SUCCESS"]
        return doc("Console", "<h1>Console Output</h1>" + ("<div class='rounded bg-slate-900 font-mono'>" + "".join(f"<div class='px-2 whitespace-pre'>{l}</div>" for l in ls) + "</div>" if r.new else "<pre class=console-output>" + "\n".join(ls) + "</pre>"))
    ps = [("BRANCH", "text"), ("TAG", "text"), ("DRY_RUN", "checkbox"), ("DEPLOY", "checkbox")]
    if not r.new: f = "<table>" + "".join(f"<tr><td class=setting-name>{n}<td class=setting-main><input type={t} name={n}>" for n, t in ps) + "</table><span class=yui-button><button id=yui-gen1-button>Build</button></span>"
    else: f = "".join(f"<div class=jenkins-form-item><div class=jenkins-form-label>{n}</div><div><input class=jenkins-input name={n}></div></div>" if t == "text" else f"<div class=jenkins-form-item><span class=jenkins-checkbox><input type=checkbox name={n} style='position:absolute;opacity:0;margin:0'><label class=attach-previous style='position:relative;padding-left:24px' onclick=previousSibling.click()>{n}</label></span></div>" for n, t in ps) + f"<button class='jenkins-button jenkins-button--primary'>{ICON}Build</button> <a href=/job class=jenkins-button>Cancel</a>"
    return doc("Build", f"<div id=tasks><a href=/job>Status</a> <a href=/>Build with Parameters</a></div><h1>Project api</h1><form method=post action=/build>{f}</form>")
