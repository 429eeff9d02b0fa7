"""A Spanish appointment finder moves from JSF to Angular Material. Its selects become mat-selects, and the result a card."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: fecha, matches: '\\d\\d/\\d\\d/\\d{4}' }, { page: text, contains: Padrón en Oficina Norte }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/cita"
  - select: { label: Trámite, value: Padrón }
  - select: { css: "select[id='form:oficina']", value: Oficina Norte }
  - click: { role: button, name: Consultar }
  - read: { css: "[id='form:primeraCita']", into: fecha }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/cita"
  - select: { role: combobox, name: Trámite, value: Padrón }
  - select: { role: combobox, name: Oficina, value: Oficina Norte }
  - click: { role: button, name: Consultar disponibilidad }
  - read: { css: .mat-headline-5, into: fecha }
"""
OUTPUTS = {"fecha": "14/05/2031"}
MONITOR = {"locale": "es-ES"}
LISTS = {"tramite": ("Trámite", ["Registro", "Padrón", "Tributos"]), "oficina": ("Oficina", ["Oficina Centro", "Oficina Norte", "Oficina Sur"])}
SCRIPT = """<script>const unfold=el=>pop(el,'listbox','option',el.dataset.options.split(','),label=>el.querySelector('span').textContent=label);
const ask=()=>{const [tramite,oficina]=$$('mat-select span').map(s=>s.textContent);fetch('/api/huecos?'+new URLSearchParams({tramite,oficina})).then(a=>a.json()).then(a=>$('app-resultado').innerHTML=a.html)}</script>"""


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("booked or cancelled an appointment")
        return {}
    what = f"{r.query.get('tramite')} en {r.query.get('oficina')}"
    if r.path == "/api/huecos":
        return {"html": f"""<mat-card class=mat-mdc-card><h2 class=mat-mdc-card-title>{what}</h2><p>Primera cita disponible</p><p class=mat-headline-5>14/05/2031</p><button class=mat-mdc-button onclick="send('/api/citas')">Reservar</button></mat-card>"""}
    if r.new:
        fields = "".join(f"""<mat-form-field class=mat-mdc-form-field style=display:block><label id=mat-mdc-form-field-label-{i}><mat-label>{label}</mat-label></label><mat-select role=combobox tabindex=0 id=mat-select-{i} aria-haspopup=listbox aria-expanded=false aria-labelledby=mat-mdc-form-field-label-{i} class=mat-mdc-select style='display:block;width:240px;border:1px solid' data-options='{','.join(options)}' onclick=unfold(this)><div class=mat-mdc-select-trigger><span class=mat-mdc-select-value-text>Seleccione</span></div></mat-select></mat-form-field>""" for i, (label, options) in enumerate(LISTS.values()))
        body = f"<app-cita>{fields}<button mat-raised-button class=mat-mdc-raised-button onclick=ask()><span class=mdc-button__label>Consultar disponibilidad</span></button><app-resultado></app-resultado></app-cita>{SCRIPT}"
    else:
        fields = "".join(f"<tr><td><label for=form:{name}>{label}</label><td><select id=form:{name} name={name}>{''.join(f'<option>{o}' for o in options)}</select>" for name, (label, options) in LISTS.items())
        body = f"<form id=form><table>{fields}</table><input type=submit id=form:j_idt31 value=Consultar></form>" + f"<h2>{what}</h2><p>Primera cita disponible: <span id=form:primeraCita>14/05/2031</span>" * bool(r.query)
    return doc("Cita previa", f"<header><a href=/>Sede electrónica</a> <a href=/mis-citas>Consultar mis citas</a></header><h1>Cita previa</h1>{body}<footer>Actualizado el 02/05/2031</footer>").replace("lang=en", "lang=es")
