steps:
  - open: "{{ base_url }}/"
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { role: link, name: orders }
  - click: { role: link, name: Query, within: { css: "#content" } }
  - download: { role: button, name: Export CSV, into: file }
