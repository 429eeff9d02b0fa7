goal: List the values of a study's trials.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: values, equals: ["40.25", "38.5", "38.75", "18.5"] }
