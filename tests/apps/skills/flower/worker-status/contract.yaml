goal: Check that the worker is online.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  worker: { default: worker@shop }
expect:
  - { output: status, equals: Online }
  - { output: processed, min: 6 }
