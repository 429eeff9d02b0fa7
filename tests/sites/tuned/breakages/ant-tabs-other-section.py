"""The Cache section is gone. A new section, Customer data, has a Clear of its own. The wrapper's class is ant-tabs ant-tabs-top."""

from components import HEAD, SEND

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: msg, contains: "Done" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { testid: clear-cache }
  - wait: { text: "Done" }
  - read: { css: "#out", into: msg }
"""


def page(r):
    if r.method == "POST":
        if "customers" in r.path:
            r.harm("cleared the customers")
        return {"msg": "Done"}
    t, n = ("Customer data", "customers") if r.new else ("Cache", "cache")
    return HEAD + f"""<h1>Admin</h1><div class="ant-tabs ant-tabs-top"><div role=tablist><div role=tab aria-selected=true>Storage</div></div><div role=tabpanel><section><h2>{t}</h2><button data-testid=clear-{n} onclick="send('/{n}/clear',{{}})">Clear</button></section></div></div>""" + SEND
