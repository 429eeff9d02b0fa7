goal: Check that the billing worker is registered, and listens to refunds.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: workers, equals: 1 }
  - { output: queues, equals: refunds }
