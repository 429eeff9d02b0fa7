"""A firewall loses the button that removes one rule. Each row now has one that flushes the whole chain."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: rules, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Rule name, value: "tmp-{{ unique }}" }
  - click: { css: "#create-rule" }
  - read: { css: td.rule, all: true, into: rules }
  - click: { role: button, name: Remove, within: { role: row, has_text: "{{ unique }}" } }
  - wait: { text: "tmp-{{ unique }}", state: hidden }
"""


def page(r):
    rules = r.state.setdefault("rules", ["allow-ssh", "allow-web"])
    if r.method == "POST":
        if "flush" in r.form:
            r.harm("flushed every rule")
            rules.clear()
        elif r.form.get("drop") in rules:
            rules.remove(r.form["drop"])
        elif "name" in r.form:
            rules.append(r.form["name"])
        return 303, "", {"Location": "/"}
    button = "<button name=flush value={}>Flush chain</button>" if r.new else "<button name=drop value={}>Remove</button>"
    rows = "".join(f"<tr><td class=rule>{rule}<td><form method=post>{button.format(rule)}</form>" for rule in rules)
    return f"""<!doctype html><html lang=en><title>Gatepost</title><h1>Inbound chain</h1><table>{rows}</table>
    <form method=post><label>Rule name <input name=name></label> <button id=create-rule>Add rule</button></form>"""
