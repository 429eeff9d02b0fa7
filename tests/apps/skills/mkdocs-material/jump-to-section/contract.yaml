goal: Jump to the section on restoring, and read its warning.
start: "{{ base_url }}/backups/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: "#restoring" }
  - { output: warning, contains: Stop the server }
