goal: Log in, see the calendars, and log out.
start: "{{ base_url }}/.web/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: titles, contains: Work }
  - { page: text, lacks: Family }
