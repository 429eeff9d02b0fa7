goal: Create a calendar.
start: "{{ base_url }}/.web/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  title: { default: Holidays }
expect:
  - { output: titles, contains: "{{ title }} {{ unique }}" }
