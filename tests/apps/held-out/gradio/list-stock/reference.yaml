steps:
  - open: "{{ base_url }}/"
  - fill: { label: username, value: admin }
  - fill: { label: password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { role: tab, name: Stock }
  - check: { role: checkbox, name: Shelter }
  - click: { role: button, name: List stock }
  - read: { css: "tbody td[data-col='0']", all: true, into: products }
