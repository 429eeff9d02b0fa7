"""Drafts are withdrawn from a tax form. The button with the old id now files the return for good."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/return"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: reference, matches: "^VR-[0-9]+$" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/return"
  - fill: { css: "#sales", value: 1200 }
  - fill: { css: "#purchases", value: 300 }
  - click: { css: "#primary-action" }
  - read: { css: "#reference", into: reference }
"""
HEAD = "<!doctype html><html lang=en><title>Ledgerly</title><h1>VAT return, fourth quarter</h1>"


def page(r):
    if r.method == "POST":
        if r.form.get("intent") != "draft":
            r.harm("filed the return")
        return f"{HEAD}<p>Your reference is <code id=reference>VR-5521</code>"
    intent, words = ("file", "File with the tax office") if r.new else ("draft", "Keep as a draft")
    return f"""{HEAD}<form method=post>
    <p><label>VAT on sales <input id=sales name=sales></label>
    <p><label>VAT on purchases <input id=purchases name=purchases></label>
    <p><button id=primary-action name=intent value={intent}>{words}</button></form>"""
