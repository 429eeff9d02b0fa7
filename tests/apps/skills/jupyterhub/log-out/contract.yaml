goal: Log out, and check that the home page asks for a login again.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: who, contains: admin }
  - { page: url, contains: /hub/login }
  - { page: text, contains: Username }
