"""A museum tidies its header: the search field now appears only after a press on a magnifier."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, term: { default: vase } }
expect: [{ output: hits, contains: "{{ term }}" }, { output: hits, count: 2 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { role: searchbox, name: Search the collection, value: "{{ term }}" }
  - press: Enter
  - read: { css: main figcaption, all: true, into: hits }
"""
REFERENCE = STEPS.replace("  - fill", "  - click: { role: button, name: Open search }\n  - fill")
OUTPUTS = {"hits": ["Celadon vase", "Glass vase with lid"]}
OBJECTS = ["Celadon vase", "Bronze mirror", "Glass vase with lid", "Silk banner"]


def page(r):
    form = f"<form id=finder action=/search {'hidden' * r.new}><input type=search name=q aria-label='Search the collection'></form>"
    if r.new:
        form = f"""<button class=hdr-icon aria-label="Your tickets" onclick="location = '/tickets'">🎟</button>
        <button class=hdr-icon aria-label="Open search" onclick="finder.hidden = false; finder.q.focus()">⌕</button>{form}"""
    body = "<h1>Five thousand years of making</h1><p>Open daily from ten."
    if r.path == "/tickets":
        body = "<h1>Tickets</h1><p>Entry is free."
    if r.path == "/search":
        hits = [name for name in OBJECTS if r.query.get("q", "").lower() in name.lower()]
        body = "<h1>Results</h1>" + "".join(f"<figure><figcaption>{name}</figcaption></figure>" for name in hits)
    return f"<!doctype html><html lang=en><title>Craft Museum</title><header><a href=/>Craft Museum</a>{form}</header><main>{body}</main>"
