goal: Check that the worker consumes the default queue.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { page: url, contains: /worker/ }
  - { output: queues, contains: celery }
