goal: Run a load test, and read the catalog's median response time.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: median, min: 35, max: 45 }
