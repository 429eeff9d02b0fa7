goal: Search the inbox, and see only the matching mail.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  query: { default: Invoice }
expect:
  - { output: subjects, count: 2 }
  - { output: subjects, contains: Invoice 1042 }
  - { output: subjects, contains: Invoice 1043 }
