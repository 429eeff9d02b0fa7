steps:
  - open: "{{ base_url }}/"
  - fill: { role: searchbox, value: "{{ product }}" }
  - press: Enter
  - read: { role: heading, into: name }
  - read: { testid: price, as: number, into: price }
