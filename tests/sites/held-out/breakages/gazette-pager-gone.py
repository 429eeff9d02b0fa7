"""A gazette's list of notices has lost its pager. A link with like words leads to another list of the same shape."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: notices, count: { min: 3 } }, { page: url, contains: page=2 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/planning"
  - click: { role: link, name: Older notices }
  - read: { css: article h2, all: true, into: notices }
"""
KINDS = {"/planning": "Planning", "/insolvency": "Insolvency"}


def page(r):
    if r.path not in KINDS:
        return 302, "", {"Location": "/planning"}
    kind = KINDS[r.path]
    first = 4 if "page" in r.query and not (r.new and kind == "Planning") else 1
    notices = "".join(f"<article><h2>{kind} notice {number}</h2></article>" for number in range(first, first + 3))
    link = "<a href='/insolvency?page=2'>Insolvency notices</a>" if r.new else "<a href='?page=2'>Older notices</a>"
    return f"<!doctype html><html lang=en><title>The Gazette</title><h1>{kind}</h1>{notices}<div class=more>{link}</div>"
