goal: Page through the sent emails to the oldest.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: jobs, count: 4 }
  - { output: jobs, contains: customer-1@example.com }
  - { output: jobs, lacks: customer-14@example.com }
