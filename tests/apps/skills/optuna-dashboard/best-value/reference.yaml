steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: churn-model } }
  - read: { css: h3, within: { css: .MuiCard-root, has_text: Best Trial }, as: number, into: best }
