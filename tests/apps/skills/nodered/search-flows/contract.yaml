goal: Find a node by its name.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  name: { default: tick }
expect:
  - { output: found, contains: "{{ name }}" }
