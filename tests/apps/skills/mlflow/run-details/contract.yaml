goal: Open a run, and read its depth and accuracy.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /runs/ }
  - { output: depth, equals: 8 }
  - { output: accuracy, equals: 0.93 }
