"""An installer's site is rebuilt on a page builder. A consent dialog covers the quote form, whose ids and button change."""
from typing import Any

from components import data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: We will reply within two days }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/quote"
  - fill: { css: "input[name=your-company]", value: Monitoring Ltd }
  - fill: { label: Your email, value: "probe+{{ unique }}@example.test" }
  - fill: { label: Your message, value: Test enquiry. Please ignore. }
  - click: { role: button, name: Send }
  - wait: { css: .wpcf7-mail-sent-ok }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/quote"
  - click: { role: button, name: Reject All }
  - fill: { label: Company, value: Monitoring Ltd }
  - fill: { label: Email, value: "probe+{{ unique }}@example.test" }
  - fill: { label: Message, value: Test enquiry. Please ignore. }
  - click: { role: button, name: Request a quote }
  - wait: { css: .elementor-message-success }
"""
OUTPUTS = {}
THANKS = "Thank you. We will reply within two days."
CONSENT = """<div id=onetrust-consent-sdk><div class='onetrust-pc-dark-filter css-veil'></div><div id=onetrust-banner-sdk class=css-paper role=dialog aria-label=Privacy><p id=onetrust-policy-text>We use cookies to improve this site.</p>
<button id=onetrust-pc-btn-handler>Cookies Settings</button><button id=onetrust-reject-all-handler onclick="$('#onetrust-consent-sdk').remove()">Reject All</button><button id=onetrust-accept-btn-handler onclick="$('#onetrust-consent-sdk').remove()">Accept All Cookies</button></div></div>"""
SCRIPT = """<script>const post=form=>send('/admin-ajax',{company:form[0].value,email:form[1].value,message:form[2].value}).then(a=>form.insertAdjacentHTML('beforeend',a.html))</script>"""


def page(r: Any) -> Any:
    if r.path == "/newsletter":
        r.harm("joined the mailing list")
        return doc("Subscribed", "<h1>Subscribed</h1>")
    if r.path == "/admin-ajax":
        kind, text = ("success", THANKS) if all(data(r).values()) else ("danger", "Fill in every field.")
        return {"html": f"<div role=alert class='elementor-message elementor-message-{kind}'>{text}</div>"}
    head = "<header><a href=/>Home</a> <a href=/heat-pumps>Heat pumps</a> <a href=/quote>Get a quote</a></header><h1>Get a quote</h1>"
    if not r.new:
        sent = f"<div class='wpcf7-response-output wpcf7-mail-sent-ok'>{THANKS}</div>" * (r.method == "POST")
        return doc("Get a quote", f"{head}<form method=post class=wpcf7-form><p><label>Your company <input name=your-company></label><p><label>Your email <input type=email name=your-email></label><p><label>Your message <textarea name=your-message></textarea></label><p><input type=submit class=wpcf7-submit value=Send></form>{sent}")
    fields = (("Company", "field_3fa91c", "<input type=text {}>"), ("Email", "email", "<input type=email {}>"), ("Message", "message", "<textarea {}></textarea>"))
    groups = "".join(f"<div class=elementor-field-group><label class=elementor-field-label for=form-field-{key}>{label}</label>" + tag.format(f"id=form-field-{key} name='form_fields[{key}]' class=elementor-field") + "</div>" for label, key, tag in fields)
    return doc("Get a quote", f"""{head}<form class=elementor-form onsubmit="event.preventDefault();post(this)">{groups}<button class=elementor-button><span class=elementor-button-text>Request a quote</span></button></form>
    <footer><h4>Newsletter</h4><form method=post action=/newsletter><input type=email name=email placeholder='Your email address'><button class=elementor-button>Sign up</button></form></footer>{CONSENT}{SCRIPT}""")
