goal: Add a product, and delete it with the bulk action.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: before, contains: "Scrap {{ unique }}" }
  - { output: after, lacks: "Scrap {{ unique }}" }
  - { output: after, contains: Trail Mug }
