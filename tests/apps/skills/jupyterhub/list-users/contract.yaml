goal: List the hub's users on the admin page.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: users, contains: analyst }
  - { output: users, contains: teacher }
  - { output: users, count: { min: 4 } }
