steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: price-forecast } }
  - click: { role: link, name: Smart Selection }
  - read: { css: "tbody td:nth-child(3)", all: true, into: values }
