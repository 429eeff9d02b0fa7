goal: Check that no messages wait in the broker's queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: broker, contains: "redis://" }
  - { output: waiting, max: 0 }
