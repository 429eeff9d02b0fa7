goal: Run the first lint build again.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: build, matches: 'lint\W*([2-9]|\d\d+)' }
