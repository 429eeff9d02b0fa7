steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: price-forecast }
  - wait: { role: heading, name: price-forecast }
  - read: { role: cell, column: Value, all: true, into: values }
