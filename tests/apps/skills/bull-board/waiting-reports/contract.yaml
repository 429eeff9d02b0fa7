goal: Check which reports are waiting for a worker.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: data, count: 2 }
  - { output: data, contains: daily-sales }
  - { output: data, contains: stock-levels }
