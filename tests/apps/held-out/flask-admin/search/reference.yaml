steps:
  - open: "{{ base_url }}/admin/"
  - click: { role: link, name: Product }
  - fill: { placeholder: name, value: "{{ product }}" }
  - press: Enter
  - read: { css: td.col-price, as: number, into: price }
