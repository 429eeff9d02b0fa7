goal: Check that the year-end report is scheduled, with five attempts.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: data, contains: year-end }
  - { output: options, matches: '"attempts": 5' }
