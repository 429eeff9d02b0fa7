goal: Open the password reset mail, and check where its link leads.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: link, equals: "https://acme.example/reset?token=abc123" }
