"""A lender's calculator was in a frame, and is now part of the page."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: payment, min: 900, max: 1100 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Loan amount, frame: { css: "#calc" }, value: 180000 }
  - click: { role: button, name: Calculate, frame: { css: "#calc" } }
  - read: { css: "#payment", frame: { css: "#calc" }, as: number, into: payment }
"""
REFERENCE = STEPS.replace(', frame: { css: "#calc" }', "")
OUTPUTS = {"payment": 990}
HEAD = "<!doctype html><html lang=en><title>Cornerstone Mortgages</title>"
CALCULATOR = """<label>Loan amount <input id=loan></label> <button onclick=work()>Calculate</button>
<p>Monthly payment: <output id=payment></output><p>Arrangement fee: <span>$995</span></p>
<script>async function work() { payment.value = '$' + (await (await fetch('/quote?loan=' + loan.value)).json()).monthly }</script>"""


def page(r):
    if r.path == "/quote":
        return {"monthly": round(int(r.query.get("loan", 0)) * 0.0055)}
    if r.path == "/embed":
        return HEAD + CALCULATOR
    tool = f"<section class=calculator>{CALCULATOR}</section>" if r.new else "<iframe id=calc src=/embed width=600 height=200></iframe>"
    return f"{HEAD}<h1>What would it cost?</h1>{tool}<footer>Rates may change.</footer>"
