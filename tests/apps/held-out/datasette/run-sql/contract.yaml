goal: Run the database page's sample query.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: rows, contains: shipped }
  - { output: rows, count: 4 }
