goal: Run a named query, and find it in the history.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  query: { default: "query Catalog { products { name } }" }
expect:
  - { output: history, contains: Catalog }
