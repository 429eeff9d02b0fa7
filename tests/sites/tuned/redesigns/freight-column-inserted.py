"""A freight portal adds a column for the carrier and moves the weight to the end of its table."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: weights, count: 2 }, { output: weights, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Depot, value: Leeds }
  - click: { role: button, name: Show }
  - read: { xpath: "//table[@id='loads']/tbody/tr/td[2]", all: true, as: number, into: weights }
"""
REFERENCE = STEPS.replace("td[2]", "td[4]")
OUTPUTS = {"weights": [840, 1260]}
LOADS = [
    {"depot": "Leeds", "Load": "LD-A", "Weight (kg)": 840, "Pallets": 3, "Carrier": "Northway"},
    {"depot": "Hull", "Load": "LD-B", "Weight (kg)": 310, "Pallets": 1, "Carrier": "Coastal"},
    {"depot": "Leeds", "Load": "LD-C", "Weight (kg)": 1260, "Pallets": 5, "Carrier": "Coastal"},
]


def page(r):
    columns = ["Load", "Carrier", "Pallets", "Weight (kg)"] if r.new else ["Load", "Weight (kg)", "Pallets"]
    loads = [load for load in LOADS if r.query.get("depot", "All") in ("All", load["depot"])]
    head = "".join(f"<th>{column}" for column in columns)
    rows = "".join("<tr>" + "".join(f"<td>{load[column]}" for column in columns) for load in loads)
    return f"""<!doctype html><html lang=en><title>Haulage desk</title><h1>Loads for today</h1>
    <form><label for=d>Depot</label> <select id=d name=depot><option>All<option>Hull<option>Leeds</select> <button>Show</button></form>
    <table id=loads border=1><thead><tr>{head}<tbody>{rows}</table>"""
