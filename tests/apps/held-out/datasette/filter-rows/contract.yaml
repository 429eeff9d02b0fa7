goal: Filter the products by price.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: names, contains: Dome Tent }
  - { output: names, count: 2 }
