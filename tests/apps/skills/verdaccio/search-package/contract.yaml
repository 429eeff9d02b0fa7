goal: Search for a package and read its README.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: readme, contains: How to use acme-logger }
