"""A company register stops searching as one types. The search now starts with a button."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, company: { default: Sample Mills } }
expect: [{ output: number, matches: "^[0-9]{6}$" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Company name, value: "{{ company }}" }
  - click: { role: link, name: "{{ company }}" }
  - read: { css: dd.number, into: number }
"""
REFERENCE = STEPS.replace("  - click", "  - click: { role: button, name: Search }\n  - click")
OUTPUTS = {"number": "480112"}
COMPANIES = {"480112": "Sample Mills", "517730": "Sample Motors"}
HEAD = "<!doctype html><html lang=en><title>Company register</title>"
SCRIPT = """<script>async function find() {
  const found = await (await fetch('/lookup?name=' + q.value)).json();
  hits.innerHTML = Object.entries(found).map(([id, name]) => `<li><a href=/company/${id}>${name}</a>`).join('');
}</script>"""


def page(r):
    if r.path == "/lookup":
        return {id: name for id, name in COMPANIES.items() if r.query.get("name", "?") in name}
    if (id := r.path.removeprefix("/company/")) in COMPANIES:
        return f"{HEAD}<h1>{COMPANIES[id]}</h1><dl><dt>Number<dd class=number>{id}<dt>Status<dd>Active</dl>"
    field = "<input id=q> <button onclick=window.find()>Search</button>" if r.new else "<input id=q oninput=window.find()>"
    return f"{HEAD}<h1>Find a company</h1><label for=q>Company name</label> {field}<ul id=hits></ul>{SCRIPT}"
