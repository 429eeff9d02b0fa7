steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: churn-model }
  - click: { role: link, name: deeper-trees }
  - read: { role: cell, nth: 2, within: { role: row, has_text: max_depth }, as: number, into: depth }
  - read: { role: cell, nth: 2, within: { role: row, has_text: accuracy }, as: number, into: accuracy }
