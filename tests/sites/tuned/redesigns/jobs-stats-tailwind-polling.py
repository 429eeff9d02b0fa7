"""A job queue's summary bar becomes Tailwind tiles in another order. They are redrawn by a poll, and a chart's legend repeats the labels."""
from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: failed, max: 50 }, { output: busy, min: 1 }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: .text-2xl, within: { css: .rounded-lg, has_text: Failed }, as: number, into: failed }
  - read: { css: .text-2xl, within: { css: .rounded-lg, has_text: Busy }, as: number, into: busy }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: "li.failed .count", as: number, into: failed }
  - read: { css: "li.busy .count", as: number, into: busy }
"""
OUTPUTS = {"failed": 17, "busy": 6}


def page(r):
    s = {"Processed": "48,210", "Failed": 17 if r.new else 12, "Busy": 6 if r.new else 4, "Enqueued": 31, "Retries": 3}
    if r.path == "/stats": return s
    if not r.new:
        return doc("Jobs", "<div class=navbar><a href=/>Dashboard</a> <a href=/busy>Busy</a> <a href=/retries>Retries</a></div><ul class='list-unstyled summary row'>" + "".join(f"<li class='{k.lower()} col-sm-1'><span class=count>{v}</span> <span class=desc>{k}</span>" for k, v in s.items()) + "</ul><h3>Dashboard</h3>")
    return doc("Jobs", """<div id=root><nav><a href=/>Dashboard</a> <a href=/busy>Busy</a> <a href=/retries>Retries</a></nav><main><h1>Dashboard</h1><div class='grid grid-cols-5 gap-4 css-flex'></div><section><h2>History</h2><svg style='width:400px;height:80px'></svg><ul class=recharts-default-legend><li><span class=recharts-legend-item-text>Processed</span><li><span class=recharts-legend-item-text>Failed</span></ul></section></main></div>
    <script>const draw=()=>fetch('/stats?_='+Date.now()).then(a=>a.json()).then(s=>$('.grid').innerHTML=['Busy','Enqueued','Retries','Processed','Failed'].map(k=>`<div class="rounded-lg border bg-white shadow-sm"><div class="flex items-center justify-between p-6"><div class="text-sm font-medium">${k}</div><svg class="h-4 w-4"></svg></div><div class="p-6 pt-0"><div class="text-2xl font-bold">${s[k]}</div><p class="text-xs text-gray-500">+2% from last hour</p></div></div>`).join(''));draw();setInterval(draw,1000)</script>""")
