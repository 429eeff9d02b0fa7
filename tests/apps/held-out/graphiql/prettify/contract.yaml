goal: Tidy up a cramped query.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  query: { default: "{product(id:1){name}}" }
expect:
  - { output: tidied, contains: "product(id: 1) {" }
