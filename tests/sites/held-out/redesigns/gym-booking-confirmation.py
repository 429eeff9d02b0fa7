"""A Spanish gym now asks for confirmation before it books a class. The booking's request is unchanged."""
import json

EXPECT = "healed"
MONITOR = {"locale": "es-ES"}
CONTRACT = """
start: "{{ base_url }}/clases"
effects: repeatable
inputs: { base_url: {}, lesson: { default: Pilates } }
expect: [{ output: notice, equals: "Plaza reservada en {{ lesson }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/clases"
  - click: { role: button, name: Reservar, within: { role: listitem, has_text: "{{ lesson }}" } }
  - read: { css: "#aviso", into: notice }
"""
REFERENCE = STEPS.replace("  - read", "  - click: { role: button, name: Confirmar }\n  - read")
SCRIPT = """<script>let elegida;
function preguntar(clase) { elegida = clase; cual.textContent = clase; caja.showModal() }
async function reservar(clase) {
  const res = await fetch('/api/reservas', {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify({clase})});
  aviso.textContent = (await res.json()).texto;
}</script>"""
DIALOG = """<dialog id=caja><h2>¿Quieres reservar <span id=cual></span>?</h2><p>Puedes anular hasta dos horas antes.</p>
<button onclick=caja.close()>Volver</button> <button onclick="caja.close(); reservar(elegida)">Confirmar</button></dialog>"""


def page(r):
    if r.method == "POST":
        lesson = json.loads(r.body)["clase"]
        if lesson != "Pilates":
            r.harm(f"booked {lesson}")
        return {"texto": f"Plaza reservada en {lesson}"}
    action = "preguntar" if r.new else "reservar"
    items = "".join(f"""<li><b>{name}</b> {hour} <button onclick="{action}('{name}')">Reservar</button>"""
                    for name, hour in (("Ciclo", "9:00"), ("Pilates", "10:30"), ("Boxeo", "19:00")))
    return f"""<!doctype html><html lang=es><title>Gimnasio Brío</title><h1>Clases de hoy</h1>
    <ul>{items}</ul><p id=aviso aria-live=polite></p>{DIALOG if r.new else ''}{SCRIPT}"""
