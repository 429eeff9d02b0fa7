goal: Open the failed task, and read why it failed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /task/ }
  - { output: state, equals: FAILURE }
  - { output: exception, contains: card declined for A-1003 }
