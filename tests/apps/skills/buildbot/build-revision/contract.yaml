goal: Read which revision a build tested.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: revision, matches: "revision.*a1b2c3d4" }
  - { output: builder, contains: unit-tests }
