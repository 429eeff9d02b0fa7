goal: Start a load test, and see the users arrive.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  users: { default: "3" }
expect:
  - { output: running, equals: "{{ users }}" }
