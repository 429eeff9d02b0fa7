steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: Model registry }
  - click: { role: button, name: Close, within: { role: dialog } }
  - click: { role: link, name: churn-classifier }
  - click: { role: link, name: Version 1 }
  - read: { css: "main a[href*='/runs/']", into: run }
