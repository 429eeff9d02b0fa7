goal: Edit a registered model's description.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: models/price-regressor }
  - { output: description, equals: "Reviewed {{ unique }}" }
