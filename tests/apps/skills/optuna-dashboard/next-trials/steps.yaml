steps:
  - open: "{{ base_url }}/"
  - click: { text: churn-model }
  - wait: { text: 1–10 of 14 }
  - click: { role: button, name: Go to next page }
  - read: { role: cell, column: Number, all: true, into: numbers }
