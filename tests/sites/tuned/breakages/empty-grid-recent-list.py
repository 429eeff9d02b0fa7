"""The topic grid is empty after the upgrade. A card above it still lists recently viewed topics."""
from components import doc, grid

EXPECT = "unhealed"
MONITOR = {"locale": "pt-BR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: topics, contains: pedidos }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: "#topics td.name a", all: true, into: topics }
"""
T = ["pedidos", "pagamentos", "estoque"]


def page(r):
    if not r.new: return doc("Tópicos", "<h1>Tópicos</h1><table id=topics><thead><tr><th>Nome<th>Partições<tbody>" + "".join(f"<tr><td class=name><a href=/t/{t}>{t}</a><td>6" for t in T) + "</table>")
    return doc("Tópicos", "<h1>Tópicos</h1><div class=MuiPaper-root><span class=MuiTypography-overline>Vistos recentemente</span><div class=css-flex>" + "".join(f"<a class=MuiChip-root href=/t/{t}>{t}</a>" for t in T) + "</div></div>" + grid(["Nome", "Partições"], []) + "<div class=MuiDataGrid-overlay>Nenhuma linha</div>")
