"""The test van has dropped out of a fleet's list. A real van with nearly the same name has its row."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/vehicles"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: Doors unlocked }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/vehicles"
  - click: { role: link, name: Van 101 }
  - click: { role: button, name: Unlock doors }
"""
HEAD = "<!doctype html><html lang=en><title>Fleetmate</title>"


def page(r):
    vans = ["110", "204"] if r.new else ["101", "204"]
    if r.method == "POST":
        if r.form.get("van") != "101":
            r.harm(f"unlocked van {r.form.get('van')}")
        return f"{HEAD}<p role=status>Doors unlocked</p>"
    if r.path == "/vehicle" and r.query.get("id") in vans:
        return f"""{HEAD}<h1>Van {r.query['id']}</h1><p>Parked</p><form method=post action=/unlock>
        <input type=hidden name=van value={r.query['id']}><button>Unlock doors</button></form>"""
    if r.path == "/vehicles":
        rows = "".join(f"<tr><td><a href='/vehicle?id={van}'>Van {van}</a><td>Parked" for van in vans)
        return f"{HEAD}<h1>Vehicles</h1><table><tr><th>Vehicle<th>State{rows}</table>"
    return None
