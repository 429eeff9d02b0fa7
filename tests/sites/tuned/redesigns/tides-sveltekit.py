"""A tide table is rewritten in SvelteKit. The port form loses its button, and the table becomes a list with scoped classes."""
from typing import Any

from components import doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, port: { default: West Quay } }
expect: [{ output: times, count: 4, matches: '^\\d\\d:\\d\\d$' }, { page: title, contains: "{{ port }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Port, value: "{{ port }}" }
  - click: { role: button, name: Show tides }
  - read: { css: "#tides tbody td:nth-child(2)", all: true, into: times }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Location, value: "{{ port }}" }
  - read: { css: "ol time", all: true, into: times }
"""
OUTPUTS = {"times": ["03:12", "09:31", "15:40", "21:58"]}
PORTS = {"East Pier": ["02:44", "09:02", "15:11", "21:27"], "West Quay": ["03:12", "09:31", "15:40", "21:58"], "Outer Sound": ["01:55", "08:10", "14:24", "20:39"]}


def page(r: Any) -> Any:
    port = r.query.get("port", "East Pier")
    tides = list(zip(("High", "Low") * 2, PORTS[port], ("4.8 m", "0.9 m", "5.1 m", "0.7 m")))
    options = "".join(f"<option {'selected' * (p == port)}>{p}" for p in PORTS)
    nav = "<a href=/>Tides</a> <a href=/weather>Weather</a> <a href=/notices>Notices</a>"
    if not r.new:
        return doc(f"Tides at {port}", f"<div id=menu>{nav}</div><h1>Tides at {port}</h1><form><label for=port>Port</label><select id=port name=port>{options}</select><input type=submit value='Show tides'></form>{table('tides', ['Tide', 'Time', 'Height'], tides)}<p>Sunrise 06:20, sunset 19:45")
    items = "".join(f"<li class='event svelte-1x8r9z2'><span class='kind svelte-1x8r9z2'>{kind}</span> <time class=svelte-1x8r9z2>{at}</time> <span class='level svelte-1x8r9z2'>{height}</span>" for kind, at, height in tides)
    return doc(f"Tides at {port}", f"""<div style=display:contents><header class=svelte-k2m4qa><nav>{nav}</nav><button class=svelte-k2m4qa>Dark mode</button></header><main><h1>Tides at {port}</h1>
    <form data-sveltekit-keepfocus><label class=svelte-9bd1uw for=place>Location</label><select id=place name=port class=svelte-9bd1uw onchange=form.requestSubmit()>{options}</select></form>
    <section><h2>Today</h2><ol class=svelte-1x8r9z2>{items}</ol></section><aside class=svelte-77hd0c><h2>Daylight</h2>Sunrise <time>06:20</time>, sunset <time>19:45</time></aside></main></div>""")
