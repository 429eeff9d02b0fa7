goal: Look a user up by name.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
  user: { default: translator }
expect:
  - { output: users, contains: "{{ user }}" }
  - { output: users, count: 1 }
