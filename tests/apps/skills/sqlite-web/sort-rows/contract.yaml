goal: Sort the products by price, cheapest first.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: names.1, equals: Kettle }
  - { output: names.5, equals: Dome Tent }
