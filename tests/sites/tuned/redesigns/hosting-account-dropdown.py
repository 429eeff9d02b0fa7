"""A host moves its account links from the top bar into a menu behind the user's initials."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: used, min: 0, max: 100 }, { page: title, contains: Usage }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Usage }
  - read: { testid: bandwidth, as: number, into: used }
"""
REFERENCE = STEPS.replace("  - click", "  - click: { role: button, name: TU }\n  - click")
OUTPUTS = {"used": 37.5}
LINKS = "<a href=/profile>Profile</a> <a href=/usage>Usage</a> <a href=/logout>Log out</a>"
MENUS = f"""<button class="rounded px-2" aria-expanded=false onclick=flip(this)>New</button>
<div class="absolute shadow" hidden><a href=/sites/new>Site</a> <a href=/domains/new>Domain</a></div>
<button class="rounded-full h-8 w-8" aria-expanded=false onclick=flip(this)>TU</button><div class="absolute shadow" hidden>{LINKS}</div>
<script>const flip = button => button.ariaExpanded = !(button.nextElementSibling.hidden ^= 1)</script>"""


def page(r):
    if r.path == "/logout":
        r.harm("ended the shared session")
    title, body = "Sites", "<p>Two sites are live."
    if r.path == "/usage":
        title, body = "Usage", "<p>Bandwidth <span data-testid=bandwidth>37.5 GB</span><p>Storage <span>4.1 GB</span>"
    return f"""<!doctype html><html lang=en><title>{title} · Perch</title>
    <header class="flex items-center gap-4"><a href=/>Sites</a> {MENUS if r.new else LINKS}</header><h1>{title}</h1>{body}"""
