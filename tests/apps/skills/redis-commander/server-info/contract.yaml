goal: Read the server's mode and role.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: mode, contains: standalone }
  - { output: role, contains: master }
