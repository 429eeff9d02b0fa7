"""A German tool shop's index is empty. The product is still linked from the bestsellers on every page."""
EXPECT = "unhealed"
MONITOR = {"locale": "de-DE"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, article: { default: Akkuschrauber } }
expect: [{ output: name, equals: "{{ article }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Wonach suchen Sie?, value: "{{ article }}" }
  - press: Enter
  - click: { role: link, name: "{{ article }}", within: { css: .treffer } }
  - read: { css: h1, into: name }
"""
ARTICLES = ["Wasserwaage", "Akkuschrauber", "Stichsäge"]


def links(names):
    return "".join(f"<li><a href=/artikel/{ARTICLES.index(name)}>{name}</a>" for name in names)


def page(r):
    body = "<h1>Alles für die Werkstatt</h1>"
    if r.path.startswith("/artikel/"):
        body = f"<h1>{ARTICLES[int(r.path[-1])]}</h1><p>Sofort lieferbar"
    if r.path == "/suche":
        hits = [] if r.new else [name for name in ARTICLES if r.query.get("q", "") in name]
        body = "<h1>Ihre Suche</h1>" + (f"<ul class=treffer>{links(hits)}</ul>" if hits else "")
    return f"""<!doctype html><html lang=de><title>Werkzeugkiste</title>
    <form action=/suche><input name=q placeholder="Wonach suchen Sie?"></form>
    <main>{body}<section><h2>Oft gekauft</h2><ul class=produkte>{links(ARTICLES)}</ul></section></main>"""
