steps:
  - open: "{{ base_url }}/"
  - click: { role: treeitem, name: banner }
  - read: { css: "#editStringForm textarea", into: value }
