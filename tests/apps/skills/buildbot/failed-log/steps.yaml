steps:
  - open: "{{ base_url }}/#/builders"
  - click: { role: link, name: lint }
  - click: { role: link, name: "1", within: { role: table } }
  - click: { role: link, name: { matches: "^view all" } }
  - read: { css: .log_o, all: true, into: lines }
