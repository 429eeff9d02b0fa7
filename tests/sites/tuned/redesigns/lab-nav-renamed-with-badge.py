"""A laboratory's menu renames a section and puts a count of new items beside it. The address stays."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, sample: { default: W-2207 } }
expect: [{ output: acidity, min: 6, max: 9 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Test results }
  - click: { text: "{{ sample }}" }
  - read: { css: "[data-measure=ph]", as: number, into: acidity }
"""
REFERENCE = STEPS.replace("name: Test results", 'name: { matches: "^Reports" }')
OUTPUTS = {"acidity": 7.3}
PAGES = {
    "/": "<h1>Water testing</h1>",
    "/kits": "<h1>Order a kit</h1>",
    "/results": "<h1>Your samples</h1><ul><li><a href=/results/2206>W-2206</a><li><a href=/results/2207>W-2207</a></ul>",
    "/results/2206": "<h1>W-2206</h1><p>pH <span data-measure=ph>6.8</span>",
    "/results/2207": "<h1>W-2207</h1><p>pH <span data-measure=ph>7.3</span>",
}


def page(r):
    if r.path not in PAGES:
        return None
    r.state["views"] = r.state.get("views", 0) + 1
    words = f"Reports <span class=badge>{r.state['views'] // 4 + 1}</span>" if r.new else "Test results"
    return f"""<!doctype html><html lang=en><title>Clearwell Labs</title>
    <nav><ul><li><a href=/kits>Test kits</a><li><a href=/results>{words}</a></ul></nav>{PAGES[r.path]}"""
