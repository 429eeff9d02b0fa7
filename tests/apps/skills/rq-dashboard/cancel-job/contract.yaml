goal: Cancel the oldest thumbnail job.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: cancelled, matches: "^photo-\\d+$" }
  - { output: left, contains: photo- }
  - { output: left, not: { matches: "^{{ cancelled }}$" } }
