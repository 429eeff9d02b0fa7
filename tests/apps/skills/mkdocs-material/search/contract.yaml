goal: Search the handbook and open the first result.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  term: { default: snapshot }
expect:
  - { page: url, contains: /backups/ }
  - { output: article, contains: "{{ term }}" }
