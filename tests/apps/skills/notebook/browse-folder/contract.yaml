goal: Open the reports folder and list its files.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: files, contains: q1.csv }
  - { output: files, lacks: notes.txt }
