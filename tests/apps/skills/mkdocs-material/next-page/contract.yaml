goal: Go on from the home page to the installation guide, and read its command.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: command, contains: acme start }
