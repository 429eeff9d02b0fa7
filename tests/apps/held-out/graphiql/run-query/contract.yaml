goal: Open a link to a query, run it and read the answer.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  query: { default: "{ product(id: 2) { name price } }" }
expect:
  - { output: answer, contains: Camp Stove }
  - { output: answer, lacks: errors }
