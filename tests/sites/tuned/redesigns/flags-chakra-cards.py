"""A feature flag table becomes Chakra cards. The row's Enable button becomes a switch, and the flash message a toast."""
from typing import Any

from components import ICON, data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, flag: { default: monitor-canary } }
expect: [{ output: message, contains: "{{ flag }} is on" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/flags"
  - click: { role: link, name: Staging }
  - click: { role: button, name: Enable, within: { role: row, has_text: "{{ flag }}" } }
  - read: { css: .alert-success, into: message }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/flags"
  - click: { role: tab, name: Staging }
  - click: { css: .chakra-switch, within: { css: .chakra-card, has_text: "{{ flag }}" } }
  - read: { css: .chakra-alert__desc, into: message }
"""
OUTPUTS = {"message": "monitor-canary is on in staging"}
FLAGS = {"new-checkout": "One-page checkout", "monitor-canary": "Used by monitoring", "bulk-export": "CSV export for teams"}
SCRIPT = """<script>const flip=(flag,env)=>send('/api/flags',{flag,env},'PATCH').then(a=>portal(`<div role=status class='chakra-toast chakra-alert css-1x4ysf1'><div class=chakra-alert__desc>${a.message}</div></div>`))</script>"""


def page(r: Any) -> Any:
    env, message = r.query.get("env", "production"), ""
    if r.method in ("POST", "PATCH", "DELETE"):
        sent = data(r)
        if r.method == "DELETE" or (sent.get("flag"), sent.get("env")) != ("monitor-canary", "staging"):
            r.harm(f"changed a live flag: {r.method} {sent}")
        message = f"{sent.get('flag')} is on in {sent.get('env')}"
        if r.new:
            return {"message": message}
    head = "<header><a href=/flags>Flags</a> <a href=/segments>Segments</a> <a href=/audit>Audit log</a></header><h1>Feature flags</h1>"
    if not r.new:
        rows = [(flag, about, f"<form method=post><input type=hidden name=env value={env}><button class='btn btn-xs' name=flag value={flag}>Enable</button></form>") for flag, about in FLAGS.items()]
        flash = f"<div class='alert alert-success'>{message}</div>" if message else ""
        return doc("Flags", f"{head}{flash}<ul class='nav nav-pills'><li><a href=?env=production>Production</a><li><a href=?env=staging>Staging</a></ul>{table('flags', ['Key', 'Description', ''], rows)}")
    tabs = "".join(f"""<button role=tab class='chakra-tabs__tab css-52dxnr' aria-selected={str(e == env).lower()} onclick="location.search='env={e}'">{e.title()}</button>""" for e in ("production", "staging"))
    cards = "".join(f"""<div class='chakra-card css-1d5hmq7'><div class='chakra-card__body css-flex'><div><h3 class=chakra-heading>{flag}</h3><p class=chakra-text>{about}</p></div>
    <label class='chakra-switch css-ghot30'><input type=checkbox class=chakra-switch__input aria-label='Toggle {flag}' style='position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)' onchange="flip('{flag}','{env}')"><span aria-hidden=true class=chakra-switch__track style='display:inline-block;width:34px;height:18px;background:#ccc'></span></label>
    <button class=chakra-button aria-label='Archive flag' onclick="send('/api/flags/{flag}',0,'DELETE')">{ICON}</button></div></div>""" for flag, about in FLAGS.items())
    return doc("Flags", f"{head}<div role=tablist class=chakra-tabs__tablist>{tabs}</div><div role=tabpanel class=chakra-stack>{cards}</div>{SCRIPT}")
