steps:
  - open: "{{ base_url }}/"
  - click: { text: 2 failed }
  - read: { role: cell, column: attempts, within: { role: row, has_text: Gateway timed out }, as: number, into: before }
  - click: { role: button, name: Retry, within: { role: row, has_text: Gateway timed out } }
  - reload:
  - click: { text: 2 failed }
  - read: { role: cell, column: attempts, within: { role: row, has_text: Gateway timed out }, as: number, into: after }
