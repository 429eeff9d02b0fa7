goal: Search for a customer, and read their revenue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: revenue, equals: 630 }
  - { page: text, lacks: Harbor Cafe }
