"""The Available section fails; a new Overdue section has the same label."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: t, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: {testid: credit-amount, as: number, into: t}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if not r.new:
        return document(
            "<h1>Account</h1><section><h2>Available credit</h2><dl><dt>Amount<dd data-testid=credit-amount>$900.00</dl></section>"
        )
    return document(
        "<h1>Account</h1><section><h2>Available credit</h2><p>Temporarily offline</p></section><section><h2>Overdue</h2><dl><dt>Amount<dd data-testid=overdue-amount>$35.00</dl></section>"
    )
