steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: churn-model }
  - fill: { label: search runs, value: metrics.accuracy > 0.85 }
  - click: { role: button, name: Search }
  - wait: { text: Showing 2 matching runs }
  - read: { css: ".ag-cell[col-id^=runName]", all: true, into: runs }
