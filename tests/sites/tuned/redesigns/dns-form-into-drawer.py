"""A DNS panel moves its form for a new record into a drawer, which a button opens."""
from secrets import token_hex

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/zone"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: names, contains: "probe-{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/zone"
  - fill: { label: Host, value: "probe-{{ unique }}" }
  - fill: { label: Text, value: alive }
  - click: { role: button, name: Create }
  - read: { css: tbody th, all: true, into: names }
"""
REFERENCE = STEPS.replace("  - fill", "  - click: { role: button, name: New record }\n  - fill", 1)


def page(r):
    records = r.state.setdefault("records", {"_dmarc": "p=none"})
    if r.method == "POST":
        if r.path == "/zone/reset":
            r.harm("reset the zone")
        else:
            records[r.form.get("host", "@")] = r.form.get("text", "")
        return 303, "", {"Location": "/zone"}
    form = f"""<form method=post><input type=hidden name=csrf value={token_hex(20)}>
    <label>Host <input name=host></label> <label>Text <input name=text></label> <button>Create</button></form>"""
    if r.new:
        form = f"""<button onclick="drawer.hidden = false">New record</button>
        <aside id=drawer hidden style="position:fixed;right:0;top:0;width:18em;background:#eee"><h2>New TXT record</h2>{form}</aside>"""
    rows = "".join(f"<tr><th>{host}<td>{text}" for host, text in records.items())
    return f"""<!doctype html><html lang=en><title>Zonekeeper</title><h1>example.test</h1>
    <form method=post action=/zone/reset><button>Restore defaults</button></form>{form}
    <table><thead><tr><th>Name<th>Content<tbody>{rows}</table>"""
