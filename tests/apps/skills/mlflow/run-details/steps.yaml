steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: churn-model }
  - click: { role: link, within: { role: row, has_text: deeper-trees } }
  - read: { role: cell, nth: 2, within: { role: row, has_text: max_depth }, as: number, into: depth }
  - read: { role: cell, nth: 2, within: { role: row, has_text: accuracy }, as: number, into: accuracy }
