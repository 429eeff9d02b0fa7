goal: Log in and out again.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { page: text, contains: Log in again }
