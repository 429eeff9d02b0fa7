"""A booking form gets toggle buttons for radios, an Autocomplete for a select, and a fetch to a new API path."""
from components import BTN, data, doc, field

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, room: { default: Cedar } }
expect: [{ output: code, matches: '^BK-' }, { page: text, contains: "{{ room }} for 60" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Meeting title, value: "Sync {{ unique }}" }
  - select: { css: "select[name=room]", value: "{{ room }}" }
  - check: { role: radio, name: 60 min }
  - click: { css: "#book-btn" }
  - read: { css: .booking-ref, into: code }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Meeting title, value: "Sync {{ unique }}" }
  - click: { role: combobox, name: Room }
  - click: { role: option, name: "{{ room }}" }
  - click: { role: button, name: 60 min }
  - click: { role: button, name: Book room }
  - read: { css: code, into: code }
"""
OUTPUTS = {'code': 'BK-4471'}


def page(r):
    if r.method == "POST":
        d = data(r)
        if r.new:
            return {"html": f"<div role=alert class='MuiAlert-root MuiAlert-standardSuccess'>Booked {d['room']} for {d['minutes']} minutes</div><p class=MuiTypography-caption>Reference</p><code class=css-1x9dk2>BK-4471</code>"}
        return doc("Booked", f"<h1>Book a room</h1><div class='alert alert-success'>Booked {d['room']} for {d['minutes']} minutes</div><p>Reference: <strong class=booking-ref>BK-4471</strong>")
    if r.new:
        toggles = "".join(f"""<button type=button value={m} aria-pressed={str(m == 30).lower()} class="MuiToggleButton-root css-ueukts" onclick="$$('[aria-pressed]').forEach(b=>b.ariaPressed=b==this)">{m} min</button>""" for m in (30, 60, 90))
        room = field(2, "Room", """role=combobox aria-autocomplete=list aria-expanded=false autocomplete=off onclick="pop(this,'listbox','option',['Birch','Cedar','Maple'],l=>this.value=l)" """)
        return doc("Book a room", f"""<main><h1>Book a room</h1><form onsubmit="event.preventDefault();send('/api/v2/bookings',{{title:$$('input')[0].value,room:$$('input')[1].value,minutes:+$('[aria-pressed=true]').value}}).then(a=>this.outerHTML=a.html)">{field(1, 'Meeting title')}{room}<div role=group aria-label=Duration>{toggles}</div><button {BTN}>Book room</button></form></main>""")
    radios = "".join(f"<label class=radio-inline><input type=radio name=minutes value={m} {'checked' * (m == 30)}> {m} min</label>" for m in (30, 60, 90))
    return doc("Book a room", f"<h1>Book a room</h1><form method=post action=/bookings><label for=title>Meeting title</label><input id=title name=title><label for=room>Room</label><select id=room name=room><option>Birch<option>Cedar<option>Maple</select><fieldset><legend>Duration</legend>{radios}</fieldset><button id=book-btn class=btn>Book room</button></form>")
