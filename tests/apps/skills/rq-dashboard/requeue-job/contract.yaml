goal: Requeue a failed payment, and see it wait in its queue again.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: job, matches: "^charge-A-\\d+$" }
  - { output: waiting, contains: "{{ job }}" }
  - { page: url, contains: payments }
  - { page: url, lacks: failed }
