goal: Add a product, and find it in the list.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: names, contains: "Lantern {{ unique }}" }
