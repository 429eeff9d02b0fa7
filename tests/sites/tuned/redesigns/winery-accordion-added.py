"""An Italian winery folds a wine's long description into sections that start closed."""
EXPECT = "healed"
MONITOR = {"locale": "it-IT"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: alcohol, min: 10, max: 16 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Rosso del Colle }
  - read: { css: td, within: { role: row, has_text: Gradazione }, as: number, into: alcohol }
"""
REFERENCE = STEPS.replace("  - read", "  - click: { text: Scheda tecnica }\n  - read")
OUTPUTS = {"alcohol": 13.5}
HEAD = "<!doctype html><html lang=it><title>Cantina del Colle</title>"
SECTIONS = {
    "Degustazione": "<p>Ciliegia matura e spezie.</p>",
    "Scheda tecnica": "<table><tr><th>Affinamento<td>12 mesi<tr><th>Gradazione<td>13,5%<tr><th>Servizio<td>16 °C</table>",
    "Spedizione": "<p>Consegna in 3 giorni.</p>",
}


def page(r):
    if r.path != "/vini/rosso":
        return f"{HEAD}<h1>I nostri vini</h1><a href=/vini/rosso>Rosso del Colle</a>"
    shape = "<details><summary>{}</summary>{}</details>" if r.new else "<section><h2>{}</h2>{}</section>"
    return f"{HEAD}<h1>Rosso del Colle</h1>" + "".join(shape.format(*section) for section in SECTIONS.items())
