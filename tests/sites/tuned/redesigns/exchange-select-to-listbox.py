"""A currency converter swaps its native select for a button with a list, which is rendered only while it is open."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, currency: { default: Swiss franc } }
expect: [{ output: result, contains: "{{ currency }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Amount in euros, value: 200 }
  - select: { label: Convert to, value: "{{ currency }}" }
  - click: { role: button, name: Convert }
  - read: { testid: result, into: result }
"""
REFERENCE = STEPS.replace("select: { label: Convert to, value:", "click: { role: combobox }\n  - click: { role: option, name:")
OUTPUTS = {"result": "188.00 Swiss franc"}
RATES = {"US dollar": 1.1, "Swiss franc": 0.94, "Danish krone": 7.46}
WIDGET = """<span id=to-label>Convert to</span><input type=hidden name=to id=to value="US dollar">
<button type=button id=trigger role=combobox aria-labelledby=to-label aria-expanded=false onclick=unfold()>US dollar</button>
<script>function unfold() {
  const list = document.createElement('div');
  list.role = 'listbox';
  list.innerHTML = %s.map(name => `<div role=option>${name}</div>`).join('');
  list.onclick = event => { trigger.textContent = to.value = event.target.textContent; trigger.ariaExpanded = false; list.remove() };
  trigger.ariaExpanded = true;
  document.body.append(list);
}</script>""" % list(RATES)


def page(r):
    options = "".join(f"<option>{name}" for name in RATES)
    picker = WIDGET if r.new else f"<label for=to>Convert to</label><select id=to name=to>{options}</select>"
    result = ""
    if r.query.get("to") in RATES:
        result = f"<p data-testid=result>{float(r.query.get('amount', 0)) * RATES[r.query['to']]:.2f} {r.query['to']}</p>"
    return f"""<!doctype html><html lang=en><title>Ratewise</title><h1>Converter</h1>
    <form><label>Amount in euros <input name=amount type=number></label> {picker} <button>Convert</button></form>{result}"""
