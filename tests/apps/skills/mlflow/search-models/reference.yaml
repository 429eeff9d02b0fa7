steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: Model registry }
  - click: { role: button, name: Close, within: { role: dialog } }
  - fill: { role: textbox, name: Search registered models, value: price }
  - press: Enter
  - wait: { text: churn-classifier, state: hidden }
  - read: { role: cell, column: Latest Version, into: latest }
