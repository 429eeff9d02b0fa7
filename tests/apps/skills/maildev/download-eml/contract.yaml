goal: Download the mail with the sign-in code as an EML file.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: body, contains: "482913" }
  - { output: file.name, matches: \.eml$ }
  - { output: file.size, min: 300 }
