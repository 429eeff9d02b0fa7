steps:
  - open: "{{ base_url }}/"
  - wait: { role: heading, name: Queues }
  - read: { role: cell, column: Queued jobs, within: { role: row, has_text: emails }, as: number, into: waiting }
