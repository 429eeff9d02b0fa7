goal: Turn a title into a slug.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: slug, equals: "new-tents-{{ unique | lower }}" }
