steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: products }
  - click: { role: link, name: department, nth: 1 }
  - click: { role: link, name: Shelter }
  - read: { css: td.col-name, all: true, into: names }
