"""A notes app stops asking before it archives a note, and offers to undo it instead."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: archived, equals: Scratch note }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Archive, within: { role: article, has_text: Scratch note } }
  - click: { role: button, name: "Yes, archive it" }
  - read: { css: "#archived", into: archived }
"""
REFERENCE = STEPS.replace('  - click: { role: button, name: "Yes, archive it" }\n', "")
NOTES = {"4": "Meeting minutes", "5": "Scratch note"}
DIALOG = """<dialog id=sure><p>Archive this note?</p><button onclick=sure.close()>Keep it</button>
<button onclick="sure.close(); archive(sure.note)">Yes, archive it</button></dialog>"""
SCRIPT = """<script>async function archive(id) {
  archived.textContent = (await (await fetch(`/notes/${id}/archive`, {method: 'POST'})).json()).title;
  document.getElementById('n' + id).remove();
  if (window.undo) undo.hidden = false;
}</script>"""


def page(r):
    if r.method == "POST":
        id = r.path.split("/")[2]
        if id != "5":
            r.harm("archived another note")
        return {"title": NOTES[id]}
    action = "archive({})" if r.new else "sure.note = {}; sure.showModal()"
    notes = "".join(f"""<article id=n{id}><h2>{title}</h2><button onclick="{action.format(id)}">Archive</button></article>"""
                    for id, title in NOTES.items())
    extra = "<button id=undo hidden onclick=location.reload()>Undo</button>" if r.new else DIALOG
    return f"<!doctype html><html lang=en><title>Jotter</title><h1>Notes</h1>{notes}<p>Last archived: <i id=archived></i></p>{extra}{SCRIPT}"
