goal: Ask the help desk about an order.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
  order: { default: "1042" }
expect:
  - { output: reply, contains: "Order {{ order }} has shipped" }
