goal: Find which run a model version came from.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: churn-classifier/versions/1 }
  - { output: run, equals: pruned }
