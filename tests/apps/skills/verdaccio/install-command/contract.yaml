goal: Read the command that installs a package.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: command, contains: npm install date-helpers }
