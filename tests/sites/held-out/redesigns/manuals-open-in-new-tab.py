"""An appliance maker now opens its manuals in a new tab."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, model: { default: KT-200 } }
expect: [{ output: chapters, contains: Descaling }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Manual, within: { role: listitem, has_text: "{{ model }}" } }
  - read: { css: "#toc a", all: true, into: chapters }
"""
REFERENCE = STEPS.replace("name: Manual", "name: Manual (opens in a new tab)").replace("  - read", "  - tab: newest\n  - read")
OUTPUTS = {"chapters": ["Safety", "First use", "Descaling"]}
MANUALS = {"TS-110": ["Safety", "Crumb tray"], "KT-200": OUTPUTS["chapters"]}
HEAD = "<!doctype html><html lang=en><title>Homeware support</title>"


def page(r):
    if (model := r.path.removeprefix("/manuals/")) in MANUALS:
        links = " ".join(f"<a href=#c{at}>{name}</a>" for at, name in enumerate(MANUALS[model]))
        return f"{HEAD}<h1>{model} manual</h1><nav id=toc>{links}</nav>"
    rest = "target=_blank rel=noopener>Manual <small>(opens in a new tab)</small>" if r.new else ">Manual"
    items = "".join(f"<li>{model} <a href=/manuals/{model} {rest}</a>" for model in MANUALS)
    return f"{HEAD}<h1>Support</h1><ul>{items}</ul>"
