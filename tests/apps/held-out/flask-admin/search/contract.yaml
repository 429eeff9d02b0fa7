goal: Search the products, and read a price.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  product: { default: Camp Stove }
expect:
  - { output: price, min: 65, max: 65 }
