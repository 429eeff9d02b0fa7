goal: Read the queue of orders.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: orders, equals: [A-1001, A-1002, A-1003] }
