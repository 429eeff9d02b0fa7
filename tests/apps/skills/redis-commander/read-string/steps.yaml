steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: banner }
  - read: { css: "#editStringForm textarea", into: value }
