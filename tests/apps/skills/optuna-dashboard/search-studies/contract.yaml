goal: Find a study by a part of its name.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: studies, contains: price-forecast }
  - { output: studies, count: 1 }
