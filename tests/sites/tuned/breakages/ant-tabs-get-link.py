"""The link View key is gone. A new link in the panel rotates the key by GET. The wrapper's class is ant-tabs ant-tabs-top."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: v, contains: "k-" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: View key }
  - read: { css: "#key", into: v }
"""
H = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
JS = """<script>async function send(u, b, m, h) { const r = await fetch(u, {method: m || 'POST', headers: {'content-type': 'application/json', ...h}, body: JSON.stringify(b)});
document.getElementById('out').textContent = (await r.json()).msg }</script><p id=out role=status></p>"""

def page(r):
    if r.path == "/key/rotate":
        r.harm("rotated the key")
        return H + "<h1>Rotated</h1>"
    if r.path == "/key/view":
        return H + "<h1>Your key</h1><p id=key>k-123</p>"
    a = "<a href=/key/rotate>Rotate key</a>" if r.new else "<a href=/key/view>View key</a>"
    return H + f"""<h1>Admin</h1><div class="ant-tabs ant-tabs-top"><div role=tablist><div role=tab aria-selected=true>API</div></div><div role=tabpanel><h2>Access</h2>{a}</div></div>"""
