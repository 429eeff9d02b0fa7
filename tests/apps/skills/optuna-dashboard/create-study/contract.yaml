goal: Create a study, and find it in the list.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: text, contains: "study-{{ unique }}" }
  - { page: text, lacks: Cancel }
