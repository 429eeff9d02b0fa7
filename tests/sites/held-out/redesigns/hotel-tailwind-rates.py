"""A hotel's booking page moves to Tailwind. Its labels are reworded, and its test ids take a new naming scheme."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: total, min: 100, max: 900 }, { page: text, contains: "3 nights, 2 guests" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/book"
  - fill: { label: Arrival, value: "{{ today | add_days(30) }}" }
  - select: { label: Nights, value: "3" }
  - select: { testid: adults-select, value: "2" }
  - click: { testid: check-availability }
  - read: { testid: room-total, within: { testid: room-row, has_text: Garden Double }, as: number, into: total }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/book"
  - fill: { label: Check-in, value: "{{ today | add_days(30) }}" }
  - select: { label: Nights, value: "3" }
  - select: { label: Guests, value: "2" }
  - click: { role: button, name: Search rooms }
  - read: { testid: RoomCard.totalPrice, within: { role: article, has_text: Garden Double }, as: number, into: total }
"""
OUTPUTS = {"total": 405}
ROOMS = {"Courtyard Twin": 110, "Garden Double": 135, "Loft Suite": 210}
OPTIONS = "<option>1<option>2<option>3<option>4"


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("reserved a room")
        return {}
    nights = int(r.query.get("nights", 1))
    if r.new:
        form = f"""<form class='flex gap-4 rounded-2xl shadow'><div><label for=_r_1_ class='text-xs uppercase'>Check-in</label><input id=_r_1_ type=date name=date required data-testid=SearchBar.checkIn></div><div><label for=_r_2_>Nights</label><select id=_r_2_ name=nights data-testid=SearchBar.nights>{OPTIONS}</select></div>
        <div><label for=_r_3_>Guests</label><select id=_r_3_ name=adults data-testid=SearchBar.guests>{OPTIONS}</select></div><div><label for=_r_4_>Rooms</label><select id=_r_4_ name=rooms data-testid=SearchBar.rooms>{OPTIONS}</select></div><button class='rounded-full bg-emerald-700' data-testid=SearchBar.submit>Search rooms</button></form>"""
        rooms = "".join(f"""<article class='rounded-xl border' data-testid=RoomCard><h3>{name}</h3><p><span class='text-xl font-bold' data-testid=RoomCard.nightlyPrice>€{rate}</span> a night</p><p class=text-sm>Total <span data-testid=RoomCard.totalPrice>€{rate * nights}</span></p><button onclick="send('/api/reservations')">Reserve</button></article>""" for name, rate in ROOMS.items())
    else:
        form = f"<form class=well><label for=date>Arrival</label><input id=date type=date name=date required><label for=nights>Nights</label><select id=nights name=nights>{OPTIONS}</select><label for=adults>Adults</label><select id=adults name=adults data-testid=adults-select>{OPTIONS}</select><button class=btn data-testid=check-availability>Check availability</button></form>"
        rooms = "<table class=table><tr><th>Room<th>Per night<th>Total" + "".join(f"<tr data-testid=room-row><td>{name}<td>€{rate}<td data-testid=room-total>€{rate * nights}" for name, rate in ROOMS.items()) + "</table>"
    results = f"<h2>{nights} nights, {r.query.get('adults')} guests</h2>{rooms}" if "date" in r.query else ""
    return doc("Book a stay", f"<header><a href=/rooms>Rooms</a> <a href=/dining>Dining</a> <a href=/book>Book</a></header><main><h1>Book a stay</h1>{form}{results}</main>")
