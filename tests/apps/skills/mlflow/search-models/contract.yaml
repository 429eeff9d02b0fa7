goal: Search the registry for a model, and read its latest version.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: latest, equals: Version 2 }
  - { page: text, contains: price-regressor }
  - { page: text, lacks: churn-classifier }
