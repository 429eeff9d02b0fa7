goal: List the fields of the Query type.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: fields, contains: products }
  - { output: fields, count: 2 }
