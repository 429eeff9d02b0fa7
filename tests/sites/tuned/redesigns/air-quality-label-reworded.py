"""A Greek air quality service spells out the label by which a figure is found. The figure's markup stays."""
EXPECT = "healed"
MONITOR = {"locale": "el-GR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: ozone, min: 0, max: 300 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Πάτρα }
  - read: { xpath: "//dt[text()='Όζον']/following-sibling::dd[1]", as: number, into: ozone }
"""
REFERENCE = STEPS.replace("'Όζον'", "'Συγκέντρωση όζοντος (O₃)'")
OUTPUTS = {"ozone": 71}
HEAD = "<!doctype html><html lang=el><title>Ποιότητα αέρα</title>"
MEASURES = [
    ("pm10", "Σωματίδια", "Αιωρούμενα σωματίδια (PM10)", 24),
    ("o3", "Όζον", "Συγκέντρωση όζοντος (O₃)", 71),
    ("no2", "Άζωτο", "Διοξείδιο του αζώτου (NO₂)", 18),
]


def page(r):
    if r.path != "/patra":
        return f"{HEAD}<h1>Σταθμοί μέτρησης</h1><a href=/patra>Πάτρα</a>"
    terms = "".join(f"<dt>{new if r.new else old}</dt><dd data-code={code}>{value} μg/m³</dd>" for code, old, new, value in MEASURES)
    return f"{HEAD}<h1>Πάτρα</h1><dl>{terms}</dl>"
