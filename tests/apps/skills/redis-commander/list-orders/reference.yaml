steps:
  - open: "{{ base_url }}/"
  - click: { text: { matches: "^orders" } }
  - read: { css: "#itemData tbody td:nth-child(2)", all: true, into: orders }
