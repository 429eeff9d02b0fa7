# What success means. Only people edit this file.
goal: Open the home page.
start: "{{ base_url }}"
effects: repeatable
inputs:
  base_url: { default: "https://example.com" }
expect:
  - { page: status, equals: 200 }
  - { page: text, matches: '\w' }
