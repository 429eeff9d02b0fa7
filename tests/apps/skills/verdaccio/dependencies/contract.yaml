goal: List what a package depends on.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: dependencies, contains: date-helpers }
  - { output: dependencies, count: 2 }
