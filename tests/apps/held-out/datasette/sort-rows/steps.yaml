steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: products }
  - click: { role: link, name: price }
  - read: { css: "tbody td:last-child", all: true, as: number, into: prices }
