"""A Polish clinic's new front end names its ids in English. What the visitor reads is the same."""
EXPECT = "healed"
MONITOR = {"locale": "pl-PL"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, city: { default: Łódź } }
expect: [{ output: slots, count: { min: 2 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { css: "#specjalizacja", value: Okulista }
  - fill: { css: "#miasto", value: "{{ city }}" }
  - click: { css: "#szukaj" }
  - read: { css: "#terminy li", all: true, into: slots }
"""
IDS = {"specjalizacja": "specialty", "miasto": "city", "szukaj": "search-submit", "terminy": "slots"}
REFERENCE = (STEPS.replace("#specjalizacja", "#specialty").replace("#miasto", "#city")
             .replace("#szukaj", "#search-submit").replace("#terminy", "#slots"))
OUTPUTS = {"slots": ["wtorek 9:20", "czwartek 14:00"]}


def page(r):
    kind, city, search, slots = IDS.values() if r.new else IDS
    found = ""
    if (r.query.get("s"), r.query.get("m")) == ("Okulista", "Łódź"):
        found = f"<h2>Wolne terminy</h2><ul id={slots}>" + "".join(f"<li>{slot}" for slot in OUTPUTS["slots"]) + "</ul>"
    return f"""<!doctype html><html lang=pl><title>Przychodnia Zdrowie</title><h1>Znajdź wizytę</h1><form>
    <label for={kind}>Specjalizacja</label><select id={kind} name=s><option>Internista<option>Okulista</select>
    <label for={city}>Miasto</label><input id={city} name=m>
    <label for=doctor>Lekarz</label><input id=doctor name=l><button id={search}>Szukaj</button></form>{found}
    <h2>Godziny otwarcia</h2><ul><li>dni robocze 8:00–18:00<li>sobota 9:00–13:00</ul>"""
