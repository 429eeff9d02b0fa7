"""Only a class is renamed, in a table whose rows have 32 texts."""

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, who: { default: Ann } }
expect: [{ output: msg, contains: "Done" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: ".invite", within: { css: tr, has_text: "{{ who }}" } }
  - wait: { text: "Done" }
  - read: { css: "#out", into: msg }
"""
REFERENCE = STEPS.replace(".invite", ".btn")
H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>async function send(u, b, m, h) { const r = await fetch(u, {method: m || 'POST', headers: {'content-type': 'application/json', ...h}, body: JSON.stringify(b)});
document.getElementById('out').textContent = (await r.json()).msg }</script><p id=out role=status></p>"""

def page(r):
    if r.method == "POST":
        if "Ann" not in r.path: r.harm("another person")
        return {"msg": "Done"}
    c = "btn" if r.new else "invite"
    return H + "<h1>People</h1><table>" + "".join(f"""<tr><td>{a}{"".join(f"<td>{d}" for d in range(30))}<td><button class={c} onclick="send('/invite/{a}',{{}})">Invite</button>""" for a in ["Bob", "Ann", "Cyd"]) + "</table>" + JS
