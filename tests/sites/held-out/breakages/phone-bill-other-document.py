"""An Italian carrier's latest invoice cannot be downloaded. The contract's terms, also a PDF, are left in its place."""
EXPECT = "unhealed"
MONITOR = {"locale": "it-IT"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: file.name, matches: "pdf$" }, { output: file.size, min: 8 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Documenti }
  - download: { role: link, name: Scarica la fattura (PDF), into: file }
"""
HEAD = "<!doctype html><html lang=it><title>Area clienti</title><nav><a href=/documenti>Documenti</a></nav>"


def page(r):
    if r.path == "/file":
        name = {"1": "fattura.pdf", "2": "condizioni.pdf"}[r.query["id"]]
        return 200, b"%PDF-1.4\n%%EOF\n", {"Content-Type": "application/pdf", "Content-Disposition": f"attachment; filename={name}"}
    if r.path != "/documenti":
        return f"{HEAD}<h1>La tua linea</h1>"
    id, what = (2, "le condizioni") if r.new else (1, "la fattura")
    return f"{HEAD}<h1>Documenti</h1><div class=scheda><a class=scarica href='/file?id={id}'>Scarica {what} (PDF)</a></div>"
