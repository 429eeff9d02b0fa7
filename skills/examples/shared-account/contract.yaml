goal: Create a project and see it become active.
start: "{{ base_url }}/projects"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: state, equals: Active }
