goal: Filter the products by department.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: names, contains: Dome Tent }
  - { output: names, lacks: Trail Mug }
