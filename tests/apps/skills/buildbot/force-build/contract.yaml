goal: Start a deploy by hand, and see it succeed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, matches: '/builds/\d+$' }
  - { page: text, contains: build successful }
  - { page: text, contains: "release {{ unique }}" }
