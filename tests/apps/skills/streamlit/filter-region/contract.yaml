goal: Show one region's orders.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: regions, equals: [South, South] }
