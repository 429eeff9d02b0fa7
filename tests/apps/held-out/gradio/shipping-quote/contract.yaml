goal: Get a quote for an insured express parcel to Japan.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: quote, contains: "Express to Japan: 77.00" }
