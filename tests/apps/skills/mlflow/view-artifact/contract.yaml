goal: Preview a run's model card.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  run: { default: baseline }
expect:
  - { output: card, contains: "{{ run }}: trained on 12000 rows" }
