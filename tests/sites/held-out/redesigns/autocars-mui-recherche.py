"""A French coach search is rewritten with MUI. Its fields and button are reworded, and the timetable becomes cards."""
from typing import Any

from components import BTN, ICON, doc, field, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: prix, min: 5, max: 90 }, { page: text, contains: Nantes → Rennes }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Ville de départ, value: Nantes }
  - fill: { label: "Ville d'arrivée", value: Rennes }
  - click: { role: button, name: Rechercher }
  - read: { css: "#horaires .tarif", nth: 1, as: number, into: prix }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Départ, value: Nantes }
  - fill: { label: Arrivée, value: Rennes }
  - click: { role: button, name: Voir les trajets }
  - read: { testid: trip-price, nth: 1, as: number, into: prix }
"""
OUTPUTS = {"prix": 12.9}
MONITOR = {"locale": "fr-FR"}
TRIPS = [("07:15", "08:55", "12,90 €"), ("11:30", "13:10", "9,50 €"), ("17:45", "19:30", "15,90 €")]
NAV = "<a href=/>Réserver</a> <a href=/billets>Mes billets</a> <a href=/aide>Aide</a>"


def page(r: Any) -> Any:
    if r.method == "POST":
        r.harm("held a seat")
        return {}
    route = f"<h2>{r.query.get('de')} → {r.query.get('vers')}</h2>" if r.query else ""
    if r.new:
        cards = "".join(f"""<div class='MuiPaper-root MuiCard-root css-flex' data-testid=trip-card><p class=MuiTypography-body1>{leaves} – {arrives}</p><span class=MuiChip-label>Direct</span><h6 class='MuiTypography-h6 css-1anx036' data-testid=trip-price>{price}</h6><button {BTN} onclick="send('/api/options')">Choisir</button></div>""" for leaves, arrives, price in TRIPS)
        body = f"""<header class=MuiAppBar-root>{NAV}</header><main><h1>Où allez-vous ?</h1><p class=MuiTypography-subtitle1>Billets dès 5,00 €</p><form>{field(1, 'Départ', 'name=de')}<button type=button class=MuiIconButton-root aria-label='Inverser les villes'>{ICON}</button>{field(2, 'Arrivée', 'name=vers')}{field(3, 'Code promo', 'name=promo')}<button {BTN}>Voir les trajets</button></form>{route and route + cards}</main>"""
    else:
        results = table("horaires", ["Départ", "Arrivée", "Tarif"], [(leaves, arrives, f"<span class=tarif>{price}</span>") for leaves, arrives, price in TRIPS])
        body = f"<nav class=navbar>{NAV}</nav><h1>Horaires et tarifs</h1><form><label for=de>Ville de départ</label><input id=de name=de><label for=vers>Ville d'arrivée</label><input id=vers name=vers><button class='btn btn-primary'>Rechercher</button></form>{route and route + results}"
    return doc("Autocars de l'Ouest", body).replace("lang=en", "lang=fr")
