goal: Find how many projects the Team plan allows.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: projects, min: 50, max: 50 }
