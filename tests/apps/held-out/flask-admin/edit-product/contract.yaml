goal: Rename a product, and see the name in its details.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: details, contains: "Tarp {{ unique }}" }
