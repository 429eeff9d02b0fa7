goal: Read why the payment for an order failed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  order: { default: A-1003 }
expect:
  - { output: traceback, contains: "ValueError: card declined for {{ order }}" }
