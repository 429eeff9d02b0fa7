goal: Export the current flow as JSON.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: json, contains: Orders }
  - { output: json, contains: inject }
