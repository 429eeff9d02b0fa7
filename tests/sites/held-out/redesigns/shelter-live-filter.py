"""An animal shelter's filters now act as they are ticked, so the button that applied them is gone."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: pets, contains: cat }, { output: pets, lacks: dog }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - check: { label: Cats }
  - click: { role: button, name: Apply filters }
  - read: { testid: pet, all: true, into: pets }
"""
REFERENCE = STEPS.replace("  - click: { role: button, name: Apply filters }\n", "")
OUTPUTS = {"pets": ["Pickle, cat", "Soot, cat"]}
PETS = ["Biscuit, dog", "Pickle, cat", "Soot, cat", "Waffles, dog"]
SCRIPT = """<script>async function load() {
  const names = await (await fetch('/api/pets?' + new URLSearchParams(new FormData(filters)))).json();
  grid.innerHTML = names.map(name => `<div data-testid=pet>${name}</div>`).join('');
}
load()</script>"""


def page(r):
    if r.path == "/api/pets":
        return [pet for pet in PETS if not r.query or pet.split()[1] in r.query]
    apply = "" if r.new else "<button type=button onclick=load()>Apply filters</button>"
    return f"""<!doctype html><html lang=en><title>Second Chance Shelter</title><h1>Looking for a home</h1>
    <form id=filters {'onchange=load()' * r.new}><label><input type=checkbox name=cat> Cats</label>
    <label><input type=checkbox name=dog> Dogs</label> {apply}
    <button type=button onclick="form.reset(); load()">Clear filters</button></form><div id=grid></div>{SCRIPT}"""
