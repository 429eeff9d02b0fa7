"""A developer portal is rewritten in Mantine. The inline token form moves into a modal, and the token is shown as code."""
from typing import Any

from components import data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: created, matches: "^pk_[0-9a-f]{12}$" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/settings/tokens"
  - fill: { label: Token name, value: "probe-{{ unique }}" }
  - check: { label: Read only }
  - click: { role: button, name: Generate token }
  - read: { testid: new-token, into: created }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/settings/tokens"
  - click: { role: button, name: New token }
  - fill: { label: Token name, value: "probe-{{ unique }}" }
  - check: { label: Read only }
  - click: { role: button, name: Generate token }
  - read: { css: ".mantine-Alert-root code", into: created }
"""
OUTPUTS = {"created": "pk_5d20c81e77af"}
TOKENS = [("deploy", "pk_91aa…", "2 hours ago"), ("backup", "pk_07c3…", "Yesterday")]
NAV = "<a href=/projects>Projects</a> <a href=/usage>Usage</a> <a href=/settings/tokens>API tokens</a>"
SCRIPT = """<script>const create=form=>send('/api/tokens',{name:form[0].value,readonly:form[1].checked}).then(a=>{box.remove();
$('h2').insertAdjacentHTML('afterend',`<div role=alert class='m_66836ed3 mantine-Alert-root'><div class=mantine-Alert-title>Copy your token now</div><code class='m_b183c0a2 mantine-Code-root'>${a.token}</code></div>`)})</script>"""


def button(label: str, more: str) -> str:
    return f"<button class='mantine-focus-auto m_77c9d27d mantine-Button-root' {more}><span class=mantine-Button-inner><span class=mantine-Button-label>{label}</span></span></button>"


def page(r: Any) -> Any:
    if r.method == "DELETE":
        r.harm("revoked a token in use")
        return {}
    if r.method == "POST" and not data(r).get("readonly"):
        r.harm("made a token that can write")
    if not r.new:
        made = "<div class='alert alert-info'>Copy your token now: <kbd data-testid=new-token>pk_5d20c81e77af</kbd></div>" * (r.method == "POST")
        return doc("API tokens", f"<nav>{NAV}</nav><h2>API tokens</h2>{made}<form method=post><label for=name>Token name</label><input id=name name=name><label><input type=checkbox name=readonly> Read only</label><button class='btn btn-primary'>Generate token</button></form>{table('tokens', ['Name', 'Token', 'Last used'], TOKENS)}")
    if r.method == "POST":
        return {"token": "pk_5d20c81e77af"}
    rows = [(name, f"<code class=mantine-Code-root>{start}</code>", used, button("Revoke", f"""onclick="send('/api/tokens/{name}',0,'DELETE')" """)) for name, start, used in TOKENS]
    listing = table("mantine-t81", ["Name", "Token", "Last used", ""], rows).replace("table table-striped", "m_b23fa0ef mantine-Table-table")
    opener = button("New token", """onclick="window.box=portal($('template').innerHTML)" """)
    return doc("API tokens", f"""<nav class=mantine-AppShell-navbar>{NAV}</nav><main class=mantine-AppShell-main><h2 class=mantine-Title-root>API tokens</h2>{opener}{listing}</main>
    <template><div class='mantine-Modal-overlay css-veil'></div><section role=dialog aria-modal=true aria-labelledby=mantine-q1-title class='mantine-Modal-content css-paper'><h2 id=mantine-q1-title>New token</h2><form onsubmit="event.preventDefault();create(this)">
    <div class=mantine-TextInput-root><label for=mantine-x7k2p>Token name</label><input id=mantine-x7k2p class=mantine-TextInput-input data-path=name></div><div class=mantine-Checkbox-root><input id=mantine-b93mf type=checkbox class=mantine-Checkbox-input><label for=mantine-b93mf>Read only</label></div>
    {button('Cancel', 'type=button onclick=box.remove()')}{button('Generate token', 'type=submit')}</form></section></template>{SCRIPT}""")
