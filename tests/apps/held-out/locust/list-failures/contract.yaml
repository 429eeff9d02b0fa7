goal: Run a load test, and list what fails.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: failures, contains: card declined }
  - { output: failures, lacks: /catalog }
