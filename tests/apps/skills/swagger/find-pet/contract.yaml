goal: Look up one pet through the API's documentation.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  id: { default: "2" }
  name: { default: Tom }
expect:
  - { output: body, contains: "{{ name }}" }
  - { output: status, equals: "200" }
