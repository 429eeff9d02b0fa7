goal: Check that the worker is listed.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /workers }
  - { output: workers, equals: [shop-worker] }
