goal: List one department's stock.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: products, contains: Dome Tent }
  - { output: products, count: 2 }
