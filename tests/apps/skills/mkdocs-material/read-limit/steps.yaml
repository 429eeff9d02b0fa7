steps:
  - open: "{{ base_url }}/"
  - click: { text: Reference }
  - click: { role: link, name: Limits }
  - read: { role: cell, nth: 2, within: { role: row, has_text: Team }, as: number, into: projects }
