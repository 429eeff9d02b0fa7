goal: Find an invoice's mail, and check that its file is attached.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
  invoice: { default: "1042" }
expect:
  - { output: files, count: 1 }
  - { output: files, contains: "invoice-{{ invoice }}.csv" }
