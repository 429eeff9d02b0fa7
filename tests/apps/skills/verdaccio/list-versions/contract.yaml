goal: List the published versions of a package.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: versions, contains: 1.1.0 }
  - { output: versions, count: 3 }
