goal: Check the campaign header of the welcome mail.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: header, contains: x-campaign }
  - { output: header, contains: hello-2024 }
