goal: Export the orders as CSV.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: file.name, matches: '\.csv$' }
  - { output: file.size, min: 60 }
