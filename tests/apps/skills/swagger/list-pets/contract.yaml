goal: List the pets through the API's documentation.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: body, contains: Rex }
