steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Models }
  - fill: { role: textbox, name: search model name, value: price }
  - press: Enter
  - wait: { text: churn-classifier, state: hidden }
  - read: { role: cell, column: Latest Version, into: latest }
