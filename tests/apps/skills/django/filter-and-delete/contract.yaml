goal: Add a group, find it by searching, and delete it.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  prefix: { default: temp }
expect:
  - { output: message, contains: Successfully deleted 1 group }
  - { page: text, contains: 0 groups }
