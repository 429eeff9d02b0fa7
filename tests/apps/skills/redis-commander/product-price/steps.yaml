steps:
  - open: "{{ base_url }}/"
  - click: { css: "#product > ins" }
  - click: { role: link, name: { matches: "^{{ product }}" } }
  - read: { role: cell, nth: 2, within: { role: row, has_text: price }, as: number, into: price }
