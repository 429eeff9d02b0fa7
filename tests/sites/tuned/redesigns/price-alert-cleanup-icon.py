"""A Swedish price watcher rewords its add button, and shows a bin for the button that the skill cleans up with."""
EXPECT = "healed"
MONITOR = {"locale": "sv-SE"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: watches, contains: "prov {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Sökord, value: "prov {{ unique }}" }
  - click: { role: button, name: Lägg till }
  - read: { css: li > span, all: true, into: watches }
finally:
  - click: { text: Ta bort, within: { role: listitem, has_text: "prov {{ unique }}" } }
"""
REFERENCE = STEPS.replace("Lägg till", "Skapa bevakning").replace("text: Ta bort", "role: button, name: Ta bort")


def page(r):
    watches = r.state.setdefault("watches", ["kajak"])
    if r.method == "POST":
        word = r.form.get("ord", "")
        if r.path == "/ny":
            watches.append(word)
        elif word == "kajak":
            r.harm("removed a real watch")
        elif word in watches:
            watches.remove(word)
        return 303, "", {"Location": "/"}
    face = "aria-label='Ta bort'>🗑" if r.new else ">Ta bort"
    items = "".join(f"<li><span>{word}</span><form method=post action=/bort><button name=ord value='{word}' {face}</button></form>"
                    for word in watches)
    return f"""<!doctype html><html lang=sv><title>Prisvakten</title><h1>Mina bevakningar</h1><ul>{items}</ul>
    <form method=post action=/ny><label>Sökord <input name=ord></label>
    <button>{'Skapa bevakning' if r.new else 'Lägg till'}</button></form>"""
