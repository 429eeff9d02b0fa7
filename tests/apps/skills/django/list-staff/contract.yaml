goal: List the users who are staff.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: staff, contains: alice }
  - { output: staff, lacks: bob }
