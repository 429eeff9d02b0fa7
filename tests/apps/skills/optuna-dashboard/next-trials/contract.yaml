goal: Turn to the second page of a study's trials.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: numbers, equals: ["10", "11", "12", "13"] }
