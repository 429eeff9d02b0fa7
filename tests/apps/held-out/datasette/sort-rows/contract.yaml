goal: Find the cheapest product.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: prices.0, max: 12 }
  - { output: prices.5, min: 240 }
