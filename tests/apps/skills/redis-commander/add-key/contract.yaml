goal: Add a key, and find it in the tree.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: keys, contains: "note-{{ unique }}" }
