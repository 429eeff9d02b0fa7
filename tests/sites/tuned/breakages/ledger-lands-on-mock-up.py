"""The dashboard now redirects to a marketing page, whose mock-up has the same label."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: v, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: "#bal", as: number, into: v }
"""


def doc(body):
    return "<!doctype html><html lang=en><meta charset=utf-8><title>App</title><body>" + body


def page(r):
    if not r.new: return doc("<h1>Ledgerly</h1><dl><dt>Balance<dd id=bal>$870</dl>")
    if r.path == "/": return (302, "", {"Location": "/welcome"})
    return doc("<h1>Ledgerly</h1><a href=/signup>Start free</a><figure class=mock><dl><dt>Balance<dd class=big>$12,345</dl></figure>")
