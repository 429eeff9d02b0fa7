steps:
  - open: "{{ base_url }}/"
  - click: { text: 2 waiting }
  - read: { role: cell, column: data, all: true, into: data }
