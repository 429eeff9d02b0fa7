goal: Check that an order with no customer is refused.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: message, contains: Enter the customer }
