goal: List the jobs that wait in the reports queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: jobs, count: 3 }
  - { output: jobs, contains: "build_report('year-end')" }
