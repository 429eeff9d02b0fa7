goal: Find the tasks of one kind.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  task: { default: send_invoice }
expect:
  - { output: names, count: 2 }
  - { output: names, contains: "{{ task }}" }
