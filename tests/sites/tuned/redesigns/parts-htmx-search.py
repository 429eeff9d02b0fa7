"""A parts catalogue adopts htmx and daisyUI. Its search box is reworded and searches as one types, and results become cards."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, query: { default: bearing } }
expect: [{ output: parts, count: { min: 2 } }, { output: parts.name, contains: "{{ query }}" }, { output: parts.price, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/parts"
  - fill: { placeholder: Search parts, value: "{{ query }}" }
  - click: { role: button, name: Search }
  - read: { css: .search-result, all: true, into: parts, fields: { name: { css: h4 }, price: { css: .price, as: number } } }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/parts"
  - fill: { role: searchbox, value: "{{ query }}" }
  - click: { role: button, name: Search }
  - read: { css: "#results .card", all: true, into: parts, fields: { name: { css: h2 }, price: { css: .font-bold, as: number } } }
"""
OUTPUTS = {"parts": [{"name": "Ball bearing 608", "price": 2.4}, {"name": "Needle bearing HK12", "price": 5.75}, {"name": "Thrust bearing 511", "price": 8.1}]}
PARTS = [("Ball bearing 608", "2.40", 310), ("Drive belt A32", "11.20", 44), ("Needle bearing HK12", "5.75", 86), ("Oil seal 25 mm", "1.90", 120), ("Thrust bearing 511", "8.10", 17)]
SCRIPT = """<script>let timer;const swap=()=>fetch('/parts?q='+$('[name=q]').value,{headers:{'HX-Request':'true'}}).then(a=>a.text()).then(html=>$('#results').innerHTML=html);
$('form').onsubmit=e=>{e.preventDefault();clearTimeout(timer);swap()};$('form').oninput=()=>{clearTimeout(timer);timer=setTimeout(swap,300)}</script>"""


def page(r: Any) -> Any:
    found = [part for part in PARTS if r.query.get("q", "").lower() in part[0].lower()]
    nav = "<nav class=navbar><a href=/parts>Catalogue</a> <a href=/quotes>Quotes</a> <a href=/contact>Contact</a></nav><h1>Catalogue</h1>"
    if not r.new:
        results = "".join(f"<div class='media search-result'><h4><a href=/parts/{n}>{name}</a></h4><span class=price>£{price}</span> <small>{n} in stock</small></div>" for name, price, n in found)
        return doc("Catalogue", f"{nav}<form><input id=id_q name=q class=form-control placeholder='Search parts'><button class=btn>Search</button></form>{results}")
    cards = "".join(f"<div class='card bg-base-100 shadow'><div class=card-body><h2 class=card-title>{name}</h2><div class='badge badge-success'>{n} in stock</div><p class='text-lg font-bold'>£{price}</p><div class=card-actions><a class='btn btn-sm' href=/parts/{n}>Details</a></div></div></div>" for name, price, n in found)
    if r.headers.get("HX-Request"):
        return cards
    return doc("Catalogue", f"""{nav}<form class=join hx-get=/parts hx-trigger='submit, input delay:300ms' hx-target=#results><input type=search name=q class='input input-bordered join-item' placeholder='Name, size or part number'><button class='btn join-item'>Search</button></form><div id=results class='grid grid-cols-3 css-flex'>{cards}</div>
    <footer class=footer><input type=email class=input placeholder='Email for our price list'><button class=btn>Subscribe</button></footer>{SCRIPT}""")
