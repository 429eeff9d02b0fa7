goal: Authorize with the API key and add a pet.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  api_key: { secret: true }
  name: { default: Fido }
expect:
  - { output: body, contains: "{{ name }} {{ unique }}" }
  - { output: status, equals: "200" }
