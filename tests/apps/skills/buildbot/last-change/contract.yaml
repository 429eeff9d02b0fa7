goal: Read which files the last change touched.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: change, contains: cart.py }
  - { output: change, contains: shop-bot }
