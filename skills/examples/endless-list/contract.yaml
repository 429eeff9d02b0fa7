goal: Read the 50 newest posts.
start: "{{ base_url }}/feed"
effects: repeatable
inputs:
  base_url: {}
expect:
  - { output: posts, count: { min: 1, max: 50 } }
