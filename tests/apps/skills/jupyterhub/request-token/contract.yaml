goal: Request an API token, and find its note in the list.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: token, matches: "^[0-9a-f]{32}$" }
  - { page: text, contains: "monitor {{ unique }}" }
