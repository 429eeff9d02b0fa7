goal: Publish a new page, and see it on the site.
start: "{{ base_url }}/admin/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: heading, equals: "News {{ unique }}" }
