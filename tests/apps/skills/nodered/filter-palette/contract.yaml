goal: Find a node type in the palette.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  type: { default: mqtt }
expect:
  - { output: nodes, contains: "{{ type }}" }
  - { output: nodes, lacks: inject }
