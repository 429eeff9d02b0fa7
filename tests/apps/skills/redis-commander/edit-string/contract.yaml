goal: Change a value, and read it back.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: saved, equals: "Pack {{ unique }}" }
