"""An outdoor shop's menu opened on hover. For touch screens, it now opens on a click."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: products, contains: tent }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - hover: { text: Camping }
  - click: { role: link, name: Tents }
  - read: { css: .grid h2, all: true, into: products }
"""
REFERENCE = STEPS.replace("hover:", "click:")
OUTPUTS = {"products": ["Ridge tent", "Dome tent"]}
MENUS = {"Walking": ["Boots", "Poles"], "Camping": ["Stoves", "Tents"]}


def page(r):
    opened = "[aria-expanded=true] + .sub" if r.new else ".top:hover .sub"
    opener = """<button aria-expanded=false onclick="ariaExpanded = ariaExpanded != 'true'">{}</button>""" if r.new else "<span>{}</span>"
    menus = ""
    for name, entries in MENUS.items():
        links = " ".join(f"<a href=/c/{entry.lower()}>{entry}</a>" for entry in entries)
        menus += f"<div class=top>{opener.format(name)}<div class=sub>{links}</div></div>"
    products = OUTPUTS["products"] if r.path == "/c/tents" else ["Gift card"]
    grid = "".join(f"<div><h2>{name}</h2></div>" for name in products)
    return f"""<!doctype html><html lang=en><title>Fell Outfitters</title>
    <style>nav{{display:flex;gap:3em;height:4em}} .sub{{display:none}} {opened}{{display:block}}</style>
    <nav>{menus}</nav><div class=grid>{grid}</div>"""
