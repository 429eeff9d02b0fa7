goal: Open a text file and read it.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: content, contains: Restock the tents }
