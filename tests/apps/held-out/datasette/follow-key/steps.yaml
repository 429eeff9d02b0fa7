steps:
  - open: "{{ base_url }}/"
  - click: { text: orders }
  - click: { role: link, name: Dome Tent }
  - read: { css: td.col-name, into: product }
