goal: Find a builder by its name.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  builder: { default: unit }
expect:
  - { output: names, count: 1 }
  - { output: names, contains: "{{ builder }}" }
