goal: Add a column to the orders table.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: columns, contains: "note{{ unique }}" }
