goal: Check that the winter sale is not yet published.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: status, contains: draft }
  - { output: status, lacks: live }
