goal: Empty the scratch queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: scratch }
  - { output: jobs, contains: No jobs }
