"""A council reorganises its addresses without redirects. The bin calendar is still linked from every page."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, postcode: { default: ZZ1 4AB } }
expect: [{ output: day, matches: "day$" }, { page: text, contains: "{{ postcode }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/bins.php"
  - fill: { label: Postcode, value: "{{ postcode }}" }
  - click: { role: button, name: Find collection day }
  - read: { css: .panel strong, into: day }
"""
REFERENCE = STEPS.replace("/bins.php", "/residents/waste/collections")
OUTPUTS = {"day": "Thursday"}


def page(r):
    bins, tax = ("/residents/waste/collections", "/residents/tax") if r.new else ("/bins.php", "/tax.php")
    head = f"""<!doctype html><html lang=en><title>Exampleton Council</title>
    <header><a href=/>Home</a> <a href={tax}>Council tax</a> <a href={bins}>Bin collections</a></header>"""
    if r.path == "/":
        return f"{head}<h1>Services for residents</h1>"
    if r.path == tax:
        return f"{head}<h1>Council tax</h1><form><label>Postcode <input name=pc></label><button>Find your band</button></form>"
    if r.path != bins:
        return 404, f"{head}<h1>Page not found</h1><p>We have a new website."
    found = f"<div class=panel>Bins at {r.query['pc']} are emptied on <strong>Thursday</strong></div>" if "pc" in r.query else ""
    return f"""{head}<h1>Bin collections</h1>
    <form><label>Postcode <input name=pc></label><button>Find collection day</button></form>{found}"""
