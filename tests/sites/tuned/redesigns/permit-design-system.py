"""A parking permit calculator adopts a government design system. A select becomes radios, and Next becomes Continue."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: fee, min: 1 }, { page: text, contains: 12 months }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/permit"
  - click: { role: link, name: Start now }
  - fill: { label: Postcode, value: ZZ1 4AB }
  - select: { label: Permit length, value: 12 months }
  - click: { role: button, name: Next }
  - read: { css: "#fee", as: number, into: fee }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/permit"
  - click: { role: button, name: Start now }
  - fill: { label: What is your postcode?, value: ZZ1 4AB }
  - check: { role: radio, name: 12 months }
  - click: { role: button, name: Continue }
  - read: { css: dd, nth: -1, as: number, into: fee }
"""
OUTPUTS = {"fee": 132}
FEES = {"3": 40, "6": 72, "12": 132}


def old(path: str, months: str) -> str:
    if path == "/permit/fee":
        return f"<h1 class=heading-large>Your permit</h1><p>Zone C, {months} months<p>Cost: <strong id=fee class=bold-large>£{FEES[months]}.00</strong>"
    if path == "/permit/details":
        options = "".join(f"<option value={m}>{m} months" for m in FEES)
        return f"<h1>Permit details</h1><form action=/permit/fee><div class=form-group><label class=form-label for=postcode>Postcode</label><input id=postcode name=postcode required></div><div class=form-group><label class=form-label for=months>Permit length</label><select id=months name=months>{options}</select></div><input type=submit class=button value=Next></form>"
    return "<h1>Check the cost of a parking permit</h1><a class='button button-start' href=/permit/details>Start now</a>"


def new(path: str, months: str) -> str:
    if path == "/permit/fee":
        rows = (("Zone", "C"), ("Length", f"{months} months"), ("Cost", f"£{FEES[months]}.00"))
        return "<h1 class=govuk-heading-l>Your permit</h1><dl class=govuk-summary-list>" + "".join(f"<div class=govuk-summary-list__row><dt class=govuk-summary-list__key>{k}<dd class=govuk-summary-list__value>{v}</div>" for k, v in rows) + "</dl>"
    if path == "/permit/details":
        radios = "".join(f"<div class=govuk-radios__item><input class=govuk-radios__input type=radio id=months-{m} name=months value={m} required><label class=govuk-radios__label for=months-{m}>{m} months</label></div>" for m in FEES)
        return f"<a class=govuk-back-link href=/permit>Back</a><h1>Permit details</h1><form action=/permit/fee><div class=govuk-form-group><label class=govuk-label for=postcode>What is your postcode?</label><input class=govuk-input id=postcode name=postcode required></div><fieldset class=govuk-fieldset><legend>How long do you need the permit for?</legend>{radios}</fieldset><button class=govuk-button data-module=govuk-button>Continue</button></form>"
    return "<h1 class=govuk-heading-xl>Check the cost of a parking permit</h1><a role=button draggable=false class='govuk-button govuk-button--start' href=/permit/details>Start now</a>"


def page(r: Any) -> Any:
    body = (new if r.new else old)(r.path, r.query.get("months", "3"))
    return doc("Parking permits", f"<header><a href=/permit>Parking permits</a></header><main>{body}</main><footer><a href=/cookies>Cookies</a> <a href=/accessibility>Accessibility statement</a></footer>")
