"""A Brazilian water company replaces its Web Forms bill lookup with styled-components, and adds a cookie notice."""
from typing import Any

from components import doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: valor, min: 1 }, { page: text, contains: Em aberto }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/segunda-via"
  - fill: { css: "#ctl00_Conteudo_txtMatricula", value: "7730215" }
  - click: { role: button, name: Consultar }
  - read: { role: cell, column: Valor, within: { role: row, has_text: Em aberto }, as: number, into: valor }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/segunda-via"
  - click: { role: button, name: Entendi }
  - fill: { label: Número da matrícula, value: "7730215" }
  - click: { role: button, name: Buscar faturas }
  - read: { css: strong, within: { role: listitem, has_text: Em aberto }, as: number, into: valor }
"""
OUTPUTS = {"valor": 87.35}
MONITOR = {"locale": "pt-BR"}
BILLS = [("Abril", "Em aberto", "R$ 87,35"), ("Março", "Paga", "R$ 92,10"), ("Fevereiro", "Paga", "R$ 78,64")]
NAV = "<a href=/>Início</a> <a href=/segunda-via>Segunda via</a> <a href=/vazamento>Informar vazamento</a>"
SCRIPT = """<script>const search=()=>fetch('/api/faturas?matricula='+$('input').value).then(a=>a.json()).then(a=>$('ul').innerHTML=a.html)</script>"""


def page(r: Any) -> Any:
    bills = BILLS if (r.form | r.query).get("matricula") == "7730215" else []
    if r.path == "/api/faturas":
        return {"html": "".join(f"<li class='sc-fqkvVR hJkLmN'><h3>{month}</h3><span class='sc-dcJsrY bQwErT'>{state}</span><p class='sc-iGgWBj cVbNmA'>Valor <strong>{amount}</strong></p><a href=/pdf/{month}>Baixar PDF</a>" for month, state, amount in bills)}
    if r.new:
        body = f"""<div id=root><header class='sc-aXZVg kPlMnB'>{NAV}</header><main><h1>Segunda via da conta</h1><form onsubmit="event.preventDefault();search()"><label for=registration class='sc-gEvEer dFgHjK'>Número da matrícula</label><input id=registration class='sc-eqUAAy gTyUiO' inputmode=numeric><button class='sc-kAyceB eRtYuI'>Buscar faturas</button></form><ul></ul></main>
        <div role=region aria-label=Cookies class='sc-imWYAI fGhJkL' style='position:fixed;bottom:0;left:0;right:0;background:#eee'>Usamos cookies conforme a LGPD. <button onclick=parentNode.remove()>Entendi</button></div></div>{SCRIPT}"""
    else:
        listing = table("ctl00_Conteudo_gvFaturas", ["Referência", "Situação", "Valor"], bills) if bills else ""
        body = f"<form id=aspnetForm method=post><input type=hidden name=__VIEWSTATE value=dDwtMTA4><div id=menu>{NAV}</div><h1>Segunda via</h1><span id=ctl00_Conteudo_lblMatricula>Matrícula:</span><input id=ctl00_Conteudo_txtMatricula name=matricula><input type=submit id=ctl00_Conteudo_btnConsultar value=Consultar>{listing}</form>"
    return doc("Agência virtual", body).replace("lang=en", "lang=pt-BR")
