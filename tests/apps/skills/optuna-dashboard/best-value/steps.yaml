steps:
  - open: "{{ base_url }}/"
  - wait: { role: link, name: churn-model }
  - read: { role: cell, column: Best value, within: { role: row, has_text: churn-model }, as: number, into: best }
