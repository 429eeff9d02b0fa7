goal: Change the description of a calendar.
start: "{{ base_url }}/.web/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  calendar: { default: Work }
expect:
  - { output: description, equals: "Checked {{ unique }}" }
