goal: Find the runs of churn-model whose accuracy is above 0.85.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: runs, count: 2 }
  - { output: runs, contains: deeper-trees }
  - { output: runs, contains: pruned }
