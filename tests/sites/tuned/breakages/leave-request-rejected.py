"""A Dutch leave form now rejects every date. The error page repeats what was typed, in a list like the receipt's."""
EXPECT = "unhealed"
MONITOR = {"locale": "nl-NL"}
CONTRACT = """
start: "{{ base_url }}/verlof"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: reason, equals: "proef {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/verlof"
  - fill: { label: Datum, value: "{{ today | add_days(30) }}" }
  - fill: { label: Toelichting, value: "proef {{ unique }}" }
  - click: { role: button, name: Aanvragen }
  - read: { css: "#bevestiging .toelichting", into: reason }
"""
HEAD = "<!doctype html><html lang=nl><title>Personeelsportaal</title>"


def page(r):
    if r.method != "POST":
        return f"""{HEAD}<h1>Verlof aanvragen</h1><form method=post><label>Datum <input type=date name=datum></label>
        <label>Toelichting <input name=toelichting></label> <button>Aanvragen</button></form>"""
    id, heading = ("melding", "Kies een andere dag") if r.new else ("bevestiging", "Aanvraag ontvangen")
    return f"""{HEAD}<section id={id}><h1>{heading}</h1><dl><dt>Datum<dd class=datum>{r.form.get('datum')}
    <dt>Toelichting<dd class=toelichting>{r.form.get('toelichting')}</dl></section><a href=/verlof>Terug</a>"""
