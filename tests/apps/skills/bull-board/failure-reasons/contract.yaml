goal: List why payments have failed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: jobs, count: 2 }
  - { output: jobs, contains: Card declined }
  - { output: jobs, contains: Gateway timed out }
