"""An insurer lays a policy's sections out flat, so there is no longer a section to unfold."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: excess, min: 50, max: 1000 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { text: Home contents }
  - click: { role: button, name: Show cover details }
  - read: { xpath: "//dt[.='Excess']/following-sibling::dd[1]", as: number, into: excess }
"""
REFERENCE = STEPS.replace("  - click: { role: button, name: Show cover details }\n", "")
OUTPUTS = {"excess": 250}
HEAD = "<!doctype html><html lang=en><title>Brolly Insurance</title>"
SECTIONS = {
    "cover details": "<dl><dt>Sum insured<dd>£40,000<dt>Excess<dd>£250</dl>",
    "payments": "<dl><dt>Yearly premium<dd>£132</dl>",
}


def page(r):
    if r.method == "POST":
        r.harm("cancelled the policy")
        return f"{HEAD}<p>Your policy is cancelled."
    if r.path != "/policy/7":
        return f"{HEAD}<h1>Your policies</h1><a href=/policy/7>Home contents</a>"
    if r.new:
        body = "".join(f"<section><h2>{name.capitalize()}</h2>{terms}</section>" for name, terms in SECTIONS.items())
    else:
        body = "".join(f"""<div class=fold><button aria-expanded=false onclick="ariaExpanded = true; nextSibling.hidden = false"
            >Show {name}</button><div hidden>{terms}</div></div>""" for name, terms in SECTIONS.items())
    return f"{HEAD}<h1>Contents policy</h1>{body}<form method=post><button>Cancel policy</button></form>"
