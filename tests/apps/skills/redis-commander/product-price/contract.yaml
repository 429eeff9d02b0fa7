goal: Read a product's price from its hash.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  product: { default: stove }
expect:
  - { output: price, min: 45, max: 45 }
  - { page: text, contains: Camp Stove }
