goal: Run a load test, and download its statistics.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: file.name, matches: '^requests.*\.csv$' }
  - { output: file.size, min: 400 }
