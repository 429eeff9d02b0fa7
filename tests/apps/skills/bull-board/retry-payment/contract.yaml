goal: Retry the payment that timed out, and see that it was attempted again.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: after, min: 2 }
  - { output: after, not: { equals: "{{ before }}" } }
