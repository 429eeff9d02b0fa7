goal: Search the pages by title.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
  term: { default: Shipping }
expect:
  - { output: titles, contains: "{{ term }}" }
  - { output: titles, lacks: Opening hours }
