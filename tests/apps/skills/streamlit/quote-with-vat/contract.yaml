goal: Quote two kits with VAT.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: price, equals: $240.00 }
