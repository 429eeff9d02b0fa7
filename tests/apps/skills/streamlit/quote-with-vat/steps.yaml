steps:
  - open: "{{ base_url }}/"
  - click: { text: Quote }
  - click: { css: button.step-up }
  - wait: { text: $200.00 }
  - click: { role: button, name: Tax options Expand }
  - click: { text: Add 20% VAT }
  - wait: { text: $200.00, state: hidden }
  - read: { testid: stMetricValue, into: price }
