goal: Put the named product in the cart.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  product: { default: Trail Mug }
expect:
  - { output: items, contains: "{{ product }}" }
  - { output: total, min: 1 }
  - { page: text, lacks: Your cart is empty }
examples: [{ product: Camp Stove }]
