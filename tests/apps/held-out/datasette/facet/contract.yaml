goal: Narrow the products to one department, by its facet.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: names, contains: Tarp }
  - { output: names, lacks: Kettle }
