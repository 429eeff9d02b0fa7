goal: Read in its log why the lint build failed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /logs/stdio }
  - { output: lines, contains: "cart.py:7: unused import" }
