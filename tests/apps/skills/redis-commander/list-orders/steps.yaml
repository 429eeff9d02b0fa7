steps:
  - open: "{{ base_url }}/"
  - click: { text: { matches: "^orders" } }
  - read: { role: cell, column: Value, all: true, into: orders }
