steps:
  - open: "{{ base_url }}/"
  - click: { text: { matches: churn-model } }
  - click: { role: link, name: Smart Selection }
  - select: { role: combobox, name: rows per page, value: 10 }
  - wait: { text: 1–10 of 14 }
  - click: { role: button, name: next page }
  - read: { css: "tbody td:nth-child(1)", all: true, into: numbers }
