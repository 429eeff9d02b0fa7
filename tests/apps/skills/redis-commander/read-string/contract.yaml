goal: Read the text of the banner.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: value, equals: Free shipping this week }
