goal: Page through the emails queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: ids, contains: email-6 }
  - { output: ids, lacks: email-5 }
