"""Only a class is renamed, in a table whose rows have 32 texts."""

from components import HEAD, SEND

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


def page(r):
    if r.method == "POST":
        if "Ann" not in r.path: r.harm("another person")
        return {"msg": "Done"}
    c = "btn" if r.new else "invite"
    return HEAD + "<h1>People</h1><table>" + "".join(f"""<tr><td>{a}{"".join(f"<td>{d}" for d in range(30))}<td><button class={c} onclick="send('/invite/{a}',{{}})">Invite</button>""" for a in ["Bob", "Ann", "Cyd"]) + "</table>" + SEND
