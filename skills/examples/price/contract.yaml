goal: Find the price of the named product.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  product: { default: Trail Mug }
expect:
  - { output: name, contains: "{{ product }}" }
  - { output: price, min: 1 }
