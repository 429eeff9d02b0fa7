goal: Add a user, and find them in the list.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: row, contains: "guest-{{ unique }}" }
