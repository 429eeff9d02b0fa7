steps:
  - open: "{{ base_url }}/"
  - read: { css: "#workers-count", as: number, into: workers }
  - read: { role: cell, column: Queues, within: { role: row, has_text: billing-worker }, into: queues }
