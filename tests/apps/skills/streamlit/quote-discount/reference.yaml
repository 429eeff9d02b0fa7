steps:
  - open: "{{ base_url }}/"
  - click: { text: Quote }
  - wait: { text: $100.00 }
  - click: { css: "div:has(> [data-testid=stSliderThumbValue])" }
  - press: ArrowRight
  - wait: { text: $100.00, state: hidden }
  - read: { testid: stMetricValue, into: price }
