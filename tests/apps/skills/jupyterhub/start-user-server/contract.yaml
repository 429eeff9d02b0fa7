goal: Start another user's server from the admin page.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
  user: { default: intern }
expect:
  - { output: row, contains: "{{ user }}" }
  - { output: row, contains: stop server }
