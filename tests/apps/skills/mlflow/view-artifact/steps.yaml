steps:
  - open: "{{ base_url }}/"
  - click: { text: churn-model }
  - click: { role: link, within: { role: row, has_text: "{{ run }}" } }
  - click: { text: model-card.txt }
  - read: { css: .text-area-border-box, into: card }
