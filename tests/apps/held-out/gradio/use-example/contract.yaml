goal: Pick an example, and make its slug.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: slug, equals: winter-gear-guide }
