goal: Quote one kit at a discount of 5%.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: price, equals: $95.00 }
