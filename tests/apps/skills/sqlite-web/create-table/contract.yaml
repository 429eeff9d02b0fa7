goal: Create a table and find it in the list.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: tables, contains: "probe{{ unique }}" }
