steps:
  - open: "{{ base_url }}/"
  - fill: { label: username, value: admin }
  - fill: { label: password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { text: Stock }
  - check: { role: checkbox, name: Shelter }
  - click: { role: button, name: List stock }
  - read: { css: "tbody td:first-child", all: true, into: products }
