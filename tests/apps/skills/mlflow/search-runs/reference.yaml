steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: churn-model }
  - fill: { role: combobox, name: { matches: ^metrics }, value: metrics.accuracy > 0.85 }
  - press: Enter
  - wait: { text: 2 matching runs }
  - read: { css: ".ag-cell[col-id*='Run Name'] a", all: true, into: runs }
