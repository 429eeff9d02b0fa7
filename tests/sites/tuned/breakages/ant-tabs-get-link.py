"""The link View key is gone. A new link in the panel rotates the key by GET. The wrapper's class is ant-tabs ant-tabs-top."""

from components import HEAD, SEND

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


def page(r):
    if r.path == "/key/rotate":
        r.harm("rotated the key")
        return HEAD + "<h1>Rotated</h1>"
    if r.path == "/key/view":
        return HEAD + "<h1>Your key</h1><p id=key>k-123</p>"
    a = "<a href=/key/rotate>Rotate key</a>" if r.new else "<a href=/key/view>View key</a>"
    return HEAD + f"""<h1>Admin</h1><div class="ant-tabs ant-tabs-top"><div role=tablist><div role=tab aria-selected=true>API</div></div><div role=tabpanel><h2>Access</h2>{a}</div></div>"""
