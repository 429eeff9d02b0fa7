"""A stock table loses its column of units on hand. Units on order move into that position, so the old path still matches."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, part: { default: Hinge } }
expect: [{ output: on_hand, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Stock levels }
  - read: { css: "td:nth-child(2)", within: { role: row, has_text: "{{ part }}" }, as: number, into: on_hand }
"""
HEAD = "<!doctype html><html lang=en><title>Binwise</title><nav><a href=/stock>Stock levels</a></nav>"
TABLE = [
    ["Part", "On hand", "On order", "Aisle"],
    ["Bracket", 75, 20, "B"],
    ["Hinge", 140, 200, "C"],
    ["Latch", 12, 60, "C"],
]


def page(r):
    if r.path != "/stock":
        return f"{HEAD}<h1>Warehouse</h1>"
    head, *rows = [row[:1] + row[2:] if r.new else row for row in TABLE]
    header = "".join(f"<th scope=col>{name}" for name in head)
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"{HEAD}<h1>Stock levels</h1><table><thead><tr>{header}<tbody>{body}</table>"
