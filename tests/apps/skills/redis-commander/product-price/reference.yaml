steps:
  - open: "{{ base_url }}/"
  - click: { css: "li[id*=product] > .jstree-ocl" }
  - click: { role: treeitem, name: { matches: "^{{ product }}" } }
  - read: { role: cell, nth: 2, within: { role: row, has_text: price }, as: number, into: price }
