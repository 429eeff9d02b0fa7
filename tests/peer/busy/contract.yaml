goal: Get a quote on a page with a clock, a carousel and a poll.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: price, equals: 42 }
  - { output: offers, count: 3 }
  - { page: text, contains: Quote for Oslo }
