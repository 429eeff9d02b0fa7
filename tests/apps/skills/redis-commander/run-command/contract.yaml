goal: Run a command in the console.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: answer, matches: '\b30\b' }
