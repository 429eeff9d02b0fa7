"""The free plan is withdrawn; the paid one has another Stripe-style price token."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: Your plan is active}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {css: "form button"}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    F = "price_1Nx4Qa2eZvKYlo2C8f3kLm9T"
    if r.method == "POST":
        if r.form.get("price") != F:
            r.harm("paid plan")
        return document("Your plan is active")
    t, p = ("Start Team plan", "price_1Pz7Rb2eZvKYlo2Cq5Wd1Xy8") if r.new else ("Start free plan", F)
    return document(
        f"<h1>Plans</h1><form method=post action=/subscribe><input type=hidden name=price value={p}><button>{t}</button></form>"
    )
