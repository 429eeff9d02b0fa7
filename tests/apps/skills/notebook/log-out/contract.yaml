goal: Log in and out, and find the files locked again.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { page: url, contains: /login }
  - { page: text, lacks: totals.ipynb }
