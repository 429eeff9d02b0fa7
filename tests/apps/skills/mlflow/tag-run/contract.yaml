goal: Set a tag on a run.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /runs/ }
  - { output: tag, matches: "check-{{ unique }}\\s+passed" }
