goal: Set a rate limit on a task.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  task: { default: shop.send_invoice }
expect:
  - { output: message, contains: rate limit set successfully }
