goal: Read every order.
start: "{{ base_url }}/orders"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: orders, count: { min: 1 } }
