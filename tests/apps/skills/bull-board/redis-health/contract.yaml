goal: Check the version of Redis, and that the workers are connected to it.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: redis_version, matches: '^7\.\d+\.\d+$' }
  - { output: clients, min: 3, max: 50 }
