goal: Search the handbook and list the titles that match.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: titles, contains: Limits }
  - { output: titles, lacks: Installing }
