"""A French canteen fails to record a meal, and says so in nearly the words of its success message."""
EXPECT = "unhealed"
MONITOR = {"locale": "fr-FR"}
CONTRACT = """
start: "{{ base_url }}/repas"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: url, contains: /suivi }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/repas"
  - select: { label: Jour, value: Jeudi }
  - check: { label: Menu végétarien }
  - click: { role: button, name: Valider }
  - wait: { text: Votre inscription a été prise en compte. }
"""
HEAD = "<!doctype html><html lang=fr><title>Cantine scolaire</title>"


def page(r):
    if r.method == "POST":
        return 303, "", {"Location": "/suivi"}
    if r.path == "/suivi":
        verb = "n’a pas été" if r.new else "a été"
        return f"{HEAD}<h1>Suivi</h1><div class=message>Votre inscription {verb} prise en compte.</div><a href=/repas>Retour</a>"
    return f"""{HEAD}<h1>Inscrire un repas</h1><form method=post>
    <label for=jour>Jour</label> <select id=jour name=jour><option>Lundi<option>Mardi<option>Jeudi</select>
    <label><input type=checkbox name=vege> Menu végétarien</label> <button>Valider</button></form>"""
