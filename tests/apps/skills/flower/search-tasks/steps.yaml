steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Tasks }
  - fill: { role: searchbox, name: "Search:", value: "{{ task }}" }
  - wait: { text: { matches: "^Showing 1 to 2 of" } }
  - read: { css: "#tasks-table tbody td:first-child", all: true, into: names }
