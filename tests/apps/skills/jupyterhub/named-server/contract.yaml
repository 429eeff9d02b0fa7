goal: Start a named server, and land in it.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { page: url, contains: "/user/admin/job-{{ unique }}" }
  - { output: heading, equals: Workspace }
