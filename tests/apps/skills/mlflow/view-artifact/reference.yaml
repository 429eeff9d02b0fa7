steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: churn-model }
  - click: { role: link, name: "{{ run }}" }
  - click: { role: tab, name: Artifacts }
  - click: { text: model-card.txt, nth: 1 }
  - read: { css: pre, into: card }
