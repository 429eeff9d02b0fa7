goal: Search the schema for a field, and read its description.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: description, contains: In whole euros }
