goal: Save a note on a study, and see it after a reload.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: note, contains: "Checked {{ unique }}" }
