goal: Run every cell of a saved notebook.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: result, contains: total 245 }
