goal: Start a Python notebook and have it work out a sum.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: result, contains: "42" }
