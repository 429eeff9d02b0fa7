"""A German utility's meter form is rewritten in Angular Material, with generated ids and a reworded button."""
from typing import Any

from components import data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: vorgang, matches: 'ZS-\\d+' }, { page: text, contains: 48210 kWh }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/zaehlerstand"
  - fill: { label: Vertragskonto, value: "200417733" }
  - fill: { css: "#zaehlernummer", value: 1ESY116004 }
  - fill: { css: "#stand", value: "48210" }
  - click: { role: button, name: Absenden }
  - read: { css: "#vorgangsnummer", into: vorgang }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/zaehlerstand"
  - fill: { css: "#mat-input-0", value: "200417733" }
  - fill: { css: "#mat-input-1", value: 1ESY116004 }
  - fill: { css: "#mat-input-2", value: "48210" }
  - click: { role: button, name: Zählerstand melden }
  - read: { css: mat-card strong, into: vorgang }
"""
OUTPUTS = {"vorgang": "ZS-70315"}
MONITOR = {"locale": "de-DE"}
NAV = "<a href=/rechnungen>Rechnungen</a> <a href=/abschlag>Abschlag</a> <a href=/zaehlerstand>Zählerstand</a>"
SCRIPT = """<script>function report(form){const [konto,zaehler,stand]=$$('input').map(i=>i.value);send('/api/zaehlerstaende',{konto,zaehler,stand}).then(a=>form.outerHTML=a.html)}</script>"""


def mat_field(n: int, label: str, control: str, suffix: str = "") -> str:
    return f"""<mat-form-field class='mat-mdc-form-field ng-untouched' style=display:block><div class='mat-mdc-text-field-wrapper mdc-text-field'><div class=mat-mdc-form-field-infix><label class=mdc-floating-label for=mat-input-{n}><mat-label>{label}</mat-label><span aria-hidden=true class=mat-mdc-form-field-required-marker> *</span></label><input matinput formcontrolname={control} id=mat-input-{n} class=mat-mdc-input-element required></div><span mattextsuffix>{suffix}</span></div></mat-form-field>"""


def page(r: Any) -> Any:
    sent = data(r)
    if r.method == "POST" and (sent.get("konto"), sent.get("zaehler")) != ("200417733", "1ESY116004"):
        return 422, {"html": "<mat-error>Der Zähler ist unbekannt.</mat-error>"}
    if r.method == "POST" and r.new:
        return {"html": f"<mat-card class=mat-mdc-card><h2>Vielen Dank!</h2><p>Wir haben {sent.get('stand')} kWh gespeichert.<p>Ihre Vorgangsnummer: <strong _ngcontent-ng-c41>ZS-70315</strong></mat-card>"}
    if r.method == "POST":
        body = f"<div class='alert alert-success'>Ihr Stand von {sent.get('stand')} kWh wurde übernommen.</div><p>Vorgangsnummer: <b id=vorgangsnummer>ZS-70315</b>"
    elif r.new:
        fields = mat_field(0, "Vertragskontonummer", "contractAccount") + mat_field(1, "Zählernummer", "meterId") + mat_field(2, "Aktueller Zählerstand", "reading", "kWh")
        body = f"""<app-meter-reading><form onsubmit="event.preventDefault();report(this)">{fields}<button type=reset mat-button class=mat-mdc-button><span class=mdc-button__label>Abbrechen</span></button><button mat-flat-button class=mat-mdc-unelevated-button><span class=mdc-button__label>Zählerstand melden</span></button></form></app-meter-reading>{SCRIPT}"""
    else:
        rows = (("vertragskonto", "konto", "Vertragskonto"), ("zaehlernummer", "zaehler", "Zählernummer"), ("stand", "stand", "Zählerstand (kWh)"))
        body = "<form method=post>" + "".join(f"<div class=form-group><label for={i}>{label}</label><input id={i} name={name} class=form-control></div>" for i, name, label in rows) + "<button class='btn btn-primary'>Absenden</button></form>"
    bar = f"<mat-toolbar class=mat-toolbar>{NAV}</mat-toolbar>" if r.new else f"<nav class=navbar>{NAV}</nav>"
    return doc("Stadtwerke", f"{bar}<h1>Zählerstand erfassen</h1>{body}").replace("lang=en", "lang=de")
