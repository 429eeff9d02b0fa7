goal: Add a redirect, and find it in the list.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: redirects, contains: "/old-{{ unique }}" }
