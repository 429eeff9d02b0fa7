goal: Create a calendar and delete it again.
start: "{{ base_url }}/.web/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  title: { default: Scratch }
expect:
  - { output: titles, lacks: "{{ title }} {{ unique }}" }
  - { output: titles, contains: Family }
