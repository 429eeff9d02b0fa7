goal: Add a group that has every permission.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  prefix: { default: team }
expect:
  - { output: granted, contains: Can add user }
