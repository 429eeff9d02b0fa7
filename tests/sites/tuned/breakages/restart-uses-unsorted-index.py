"""The new grid sorts its rows, but its buttons use the unsorted index. Restart in the canary's row restarts the database."""
from components import BTN, doc, grid, table

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, name: { default: canary } }
expect: [{ output: toast, contains: restarted }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: .js-restart, within: { role: row, has_text: "{{ name }}" } }
  - read: { css: .toast-message, into: toast }
"""


def page(r):
    if r.method == "POST":
        if "canary" not in r.path: r.harm("restarted " + r.path)
        return {}
    N = ["postgres", "canary", "nginx"]
    js = f"<h1>Services</h1><script>const N={N},go=i=>send(`/api/services/${{N[i]}}/restart`,{{}}).then(()=>portal('<div role=status class={'MuiAlert-message' if r.new else 'toast-message'}>Service restarted</div>'))</script>"
    if r.new: return doc("Services", js + grid(["Name", "Actions"], [(n, f"<button {BTN} onclick=go({i})>Restart</button>") for i, n in enumerate(sorted(N))]))
    return doc("Services", js + table("t", ["Name", "Actions"], [(n, f"<button class=js-restart onclick=go({i})>Restart</button>") for i, n in enumerate(N)]))
