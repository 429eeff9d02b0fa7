goal: Rename a node, deploy, and find the new name after loading the editor again.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  name: { default: log }
expect:
  - { output: label, equals: "{{ name }} {{ unique }}" }
