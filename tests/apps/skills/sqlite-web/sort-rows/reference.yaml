steps:
  - open: "{{ base_url }}/"
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { text: products }
  - click: { role: link, name: Content }
  - click: { role: link, name: price }
  - read: { css: "tbody td:nth-child(3)", all: true, into: names }
