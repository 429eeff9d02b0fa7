"""A help desk moves to Turbo and Tailwind. The note's text area becomes a Trix editor, and its button is reworded."""
from typing import Any

from components import data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: last_note, contains: "Checked {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/tickets"
  - click: { role: link, name: Monitoring test ticket }
  - fill: { css: "textarea#note_body", value: "Checked {{ unique }}" }
  - click: { role: button, name: Create Note }
  - read: { css: ".note .note-body", nth: -1, into: last_note }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/tickets"
  - click: { role: link, name: Monitoring test ticket }
  - fill: { css: trix-editor, value: "Checked {{ unique }}" }
  - click: { role: button, name: Add note }
  - read: { css: "#notes .trix-content", nth: -1, into: last_note }
"""
OUTPUTS = {}
TICKETS = {311: "Printer is offline", 312: "Monitoring test ticket", 313: "VPN drops at noon"}
NAV = "<nav><a href=/tickets>Tickets</a> <a href=/reports>Reports</a></nav>"
SCRIPT = """<script>function post(form){const editor=$('trix-editor');send(form.action,{body:editor.innerText}).then(a=>{$('#notes').insertAdjacentHTML('beforeend',a.html);editor.textContent=''})}</script>"""


def card(text: str) -> str:
    return f"<article class='rounded-lg border p-4'><header class='text-sm text-gray-500'>Support · today</header><div class=trix-content>{text}</div></article>"


def page(r: Any) -> Any:
    notes = r.state.setdefault("notes", ["Opened for the hourly check.", "Leave this ticket open."])
    if r.method == "POST":
        if r.path != "/tickets/312/notes":
            r.harm(f"sent {r.path}")
            return {}
        notes.append(data(r).get("body", ""))
        return {"html": card(notes[-1])} if r.new else (303, "", {"Location": "/tickets/312"})
    if r.path == "/tickets":
        return doc("Tickets", f"{NAV}<h1>Tickets</h1><ul>" + "".join(f"<li><a href=/tickets/{n}>{title}</a>" for n, title in TICKETS.items()) + "</ul>")
    number = r.path.rpartition("/")[2]
    if not number.isdigit() or int(number) not in TICKETS:
        return None
    head = f"{NAV}<h1>{TICKETS[int(number)]}</h1><form class=button_to method=post action={r.path}/close><button>Close ticket</button></form>"
    if not r.new:
        panels = "".join(f"<div class='note panel'><small>Support, today</small><p class=note-body>{text}</p></div>" for text in notes)
        return doc("Ticket", f"{head}{panels}<form method=post action={r.path}/notes><label for=note_body>Note</label><textarea id=note_body name=body></textarea><input type=submit class=btn value='Create Note'></form>")
    return doc("Ticket", f"""{head}<div id=notes class=space-y-4>{''.join(map(card, notes))}</div><turbo-frame id=new_note><form action={r.path}/notes onsubmit="event.preventDefault();post(this)">
    <trix-toolbar><button type=button class=trix-button title=Bold>Bold</button><button type=button class=trix-button title=Link>Link</button></trix-toolbar>
    <trix-editor contenteditable role=textbox aria-label=Note placeholder="Write a note…" style="display:block;min-height:60px;border:1px solid"></trix-editor><button class='rounded-md bg-indigo-600 px-3'>Add note</button></form></turbo-frame>{SCRIPT}""")
