"""A manual moves from Sphinx to Docusaurus. The sidebar's search field becomes a button that opens a search dialog."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: heading, contains: Retry policy }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Search docs, value: retry }
  - press: Enter
  - click: { role: link, name: Retry policy }
  - read: { css: ".rst-content h1", into: heading }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: .DocSearch-Button }
  - fill: { placeholder: Search docs, value: retry }
  - click: { role: link, name: Retry policy }
  - read: { css: "article h1", into: heading }
"""
OUTPUTS = {"heading": "Retry policy"}
PAGES = {"/": "Introduction", "/install": "Installation", "/retry-policy": "Retry policy", "/retry-headers": "Retry headers", "/queues": "Queues"}
SCRIPT = """<script>const lookUp=text=>fetch('/api/search?q='+text).then(a=>a.json()).then(hits=>$('#docsearch-list').innerHTML=hits.map(([url,title])=>`<li role=option class=DocSearch-Hit><a href=${url}><span class=DocSearch-Hit-title>${title}</span></a>`).join(''));
function begin(){portal(`<div class='DocSearch-Container css-veil'></div><div class='DocSearch-Modal css-paper'><form class=DocSearch-Form onsubmit="event.preventDefault();$('.DocSearch-Hit a')?.click()"><input type=search id=docsearch-input class=DocSearch-Input placeholder='Search docs' aria-autocomplete=both oninput=lookUp(value)></form><ul role=listbox id=docsearch-list></ul></div>`);$('input').focus()}</script>"""


def page(r: Any) -> Any:
    hits = [(url, title) for url, title in PAGES.items() if r.query.get("q", "").lower() in title.lower()]
    if r.path == "/api/search":
        return hits
    title = PAGES.get(r.path, "Search Results")
    menu = "<ul><li><a href=/>Introduction</a><li><a href=/install>Installation</a><li><a href=/queues>Queues</a></ul>"
    text = "<p>This page describes how the worker is set up and run."
    if r.new:
        return doc(title, f"""<div id=__docusaurus><nav aria-label=Main class=navbar><a class=navbar__brand href=/>Worker</a> <a class=navbar__link href=/blog>Blog</a> <button class=toggleButton_gllP aria-label='Switch between dark and light mode'>{ICON}</button><button class='DocSearch DocSearch-Button' aria-label='Search (Ctrl+K)' onclick=begin()>{ICON}<span class=DocSearch-Button-Placeholder>Search</span></button></nav>
        <aside class=theme-doc-sidebar-container>{menu}</aside><main class=docMainContainer_TBSr><article><div class='theme-doc-markdown markdown'><header><h1>{title}</h1></header>{text}</div></article></main></div>{SCRIPT}""")
    if r.path == "/search.html":
        text = "<ul class=search>" + "".join(f"<li><a href={url}>{name}</a>" for url, name in hits) + "</ul>"
    return doc(title, f"<nav class=wy-nav-side><form id=rtd-search-form action=/search.html><input name=q placeholder='Search docs' aria-label='Search docs'></form>{menu}</nav><div class=rst-content><h1>{title}</h1>{text}</div>")
