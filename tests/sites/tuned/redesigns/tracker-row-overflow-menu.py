"""A bug tracker folds each row's buttons into a menu of three dots. The GraphQL mutations stay."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, ticket: { default: BUG-72 } }
expect: [{ output: toast, equals: "{{ ticket }} is assigned to you" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Assign to me, within: { role: row, has_text: "{{ ticket }}" } }
  - read: { role: status, into: toast }
"""
REFERENCE = STEPS.replace("Assign to me", "More actions").replace("  - read", "  - click: { role: menuitem, name: Assign to me }\n  - read")
SCRIPT = """<script>async function mutate(name, key) {
  const query = `mutation ${name}($key: ID!) { ${name}(key: $key) { message } }`;
  const reply = await fetch('/graphql', {method: 'POST', headers: {'content-type': 'application/json'},
    body: JSON.stringify({operationName: name, query, variables: {key}})});
  toast.textContent = (await reply.json()).data[name].message;
}</script>"""


def page(r):
    if r.path == "/graphql":
        call = json.loads(r.body)
        name, key = call["operationName"], call["variables"]["key"]
        if (name, key) != ("assignTicket", "BUG-72"):
            r.harm(f"{name} on {key}")
        return {"data": {name: {"message": f"{key} is assigned to you" if name == "assignTicket" else f"{key} is closed"}}}
    rows = ""
    for key, title in (("BUG-71", "Export is slow"), ("BUG-72", "Monitor's ticket"), ("BUG-73", "Logo is blurred")):
        role = "role=menuitem" if r.new else ""
        actions = f"""<button {role} onclick="mutate('assignTicket', '{key}')">Assign to me</button>
            <button {role} onclick="mutate('closeTicket', '{key}')">Close</button>"""
        if r.new:
            actions = f"""<button aria-label="More actions" aria-haspopup=menu
                onclick="nextElementSibling.hidden ^= 1">⋯</button><div role=menu hidden>{actions}</div>"""
        rows += f"<tr><td>{key}<td>{title}<td>{actions}"
    return f"""<!doctype html><html lang=en><title>Triage</title><h1>Open bugs</h1>
    <table><tr><th>Key<th>Title<th>Actions{rows}</table><p id=toast role=status></p>{SCRIPT}"""
