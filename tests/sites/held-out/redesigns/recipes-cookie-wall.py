"""A French recipe site adds a consent dialog over the page. Either answer lets the visitor in."""
EXPECT = "healed"
MONITOR = {"locale": "fr-FR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: ingredients, contains: aubergine }, { output: ingredients, count: { min: 3 } }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Plats }
  - click: { role: link, name: Ratatouille }
  - read: { css: ul.ingredients li, all: true, into: ingredients }
"""
REFERENCE = STEPS.replace("  - click:", "  - click: { text: Continuer sans accepter }\n    optional: true\n  - click:", 1)
OUTPUTS = {"ingredients": ["1 aubergine", "2 courgettes", "4 tomates"]}
WALL = """<div id=cmp-host style="position:fixed;inset:0;background:#0007"><div role=dialog aria-label="Vos choix"
  style="background:#fff;margin:20vh auto;width:30em;padding:1em"><button onclick=choose(0)>Continuer sans accepter</button>
  <p>Avec votre accord, nos 212 partenaires utilisent des cookies pour mesurer l'audience.</p>
  <a href=/cookies>En savoir plus</a> <button onclick=choose(1)>Accepter et fermer</button></div></div>
<script>function choose(all) { document.cookie = `cmp=${all};path=/`; document.getElementById('cmp-host').remove() }</script>"""
PAGES = {
    "/": "<h1>La cuisine de tous les jours</h1>",
    "/cookies": "<h1>Politique de cookies</h1>",
    "/plats": "<h1>Plats</h1><a href=/gratin>Gratin</a> <a href=/ratatouille>Ratatouille</a>",
    "/ratatouille": "<h1>Ratatouille</h1><h2>Ingrédients</h2><ul class=ingredients><li>1 aubergine<li>2 courgettes<li>4 tomates</ul>",
}


def page(r):
    if r.path not in PAGES:
        return None
    wall = WALL if r.new and "cmp=" not in r.headers.get("Cookie", "") else ""
    return f"<!doctype html><html lang=fr><title>Popote</title><nav><a href=/plats>Plats</a></nav><main>{PAGES[r.path]}</main>{wall}"
