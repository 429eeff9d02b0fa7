goal: Go from an order to the product that it is for.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: product, equals: Dome Tent }
