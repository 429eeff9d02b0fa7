goal: Order three camp stoves with express shipping.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: confirmation, contains: "for Shop {{ unique }}: 3 x Camp Stove, Express shipping, total $195" }
