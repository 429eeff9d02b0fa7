goal: Add a user.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  prefix: { default: probe }
expect:
  - { output: message, contains: "{{ prefix }}{{ unique }}" }
  - { output: message, contains: added successfully }
