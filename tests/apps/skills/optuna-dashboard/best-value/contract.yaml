goal: Read the best value of the churn study.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: best, equals: 6.5 }
