goal: Create an experiment, and land on its page.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, matches: "/experiments/\\d+" }
  - { output: heading, contains: "trial-{{ unique }}" }
