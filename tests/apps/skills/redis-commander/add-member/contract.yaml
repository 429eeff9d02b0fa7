goal: Add a member to a set.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: members, contains: "tag-{{ unique }}" }
  - { output: members, contains: camping }
