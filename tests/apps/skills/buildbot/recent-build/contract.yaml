goal: Check on the home page that the unit tests passed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, matches: /builds/1$ }
  - { output: result, equals: SUCCESS }
  - { page: text, contains: pytest }
