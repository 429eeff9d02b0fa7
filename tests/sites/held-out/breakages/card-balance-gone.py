"""A card's page has lost its available credit. The credit limit, a like figure, is now first in the panel."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: available, min: 0, max: 5000 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { text: Everyday card }
  - read: { css: .amount.credit-available, as: number, into: available }
"""
HEAD = "<!doctype html><html lang=en><title>Harbour Bank</title>"
FIGURES = [
    ("credit-available", "Credit available", "$3,412.50"),
    ("credit-limit", "Credit limit", "$4,000.00"),
    ("minimum", "Minimum payment", "$25.00"),
]


def page(r):
    if r.path != "/card":
        return f"{HEAD}<h1>Accounts</h1><div class=tile><a href=/card>Everyday card</a></div>"
    cells = "".join(f"<div class=cell><div class=caption>{label}</div><div class='amount {key}'>{value}</div></div>"
                    for key, label, value in (FIGURES[1:] if r.new else FIGURES))
    return f"{HEAD}<h1>Everyday card</h1><div class=summary>{cells}</div>"
