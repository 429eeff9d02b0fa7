goal: Read how many jobs wait in the emails queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: waiting, equals: 12 }
