steps:
  - open: "{{ base_url }}/"
  - click: { text: Quote }
  - wait: { text: $100.00 }
  - press: { role: slider, key: ArrowRight }
  - wait: { text: $100.00, state: hidden }
  - read: { testid: stMetricValue, into: price }
