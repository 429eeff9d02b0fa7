steps:
  - open: "{{ base_url }}/"
  - fill: { label: To, value: "{{ city }}" }
  - fill: { label: Date, value: "{{ day }}" }
  - click: { role: button, name: Search }
  - read:
      role: listitem
      all: true
      fields:
        number: { role: heading }
        price: { css: .price, as: number }
      into: flights
