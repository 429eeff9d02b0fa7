goal: Log in and see the private packages.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: packages, contains: "@acme/billing" }
