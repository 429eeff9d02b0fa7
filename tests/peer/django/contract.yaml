goal: Find a user in Django's admin and read her address.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: email, equals: alice@example.test }
