steps:
  - open: "{{ base_url }}/"
  - read: { css: "#offers li", all: true, into: offers }
  - fill: { label: City, value: Oslo }
  - click: { role: button, name: Get a quote }
  - read: { css: "#price", as: number, into: price }
