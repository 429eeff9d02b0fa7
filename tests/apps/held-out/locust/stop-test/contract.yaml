goal: Start a load test against another host, and stop it.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: host, contains: "{{ unique }}.shop.test" }
  - { output: status, contains: stopped }
