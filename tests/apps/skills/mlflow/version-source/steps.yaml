steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Models }
  - click: { role: link, name: churn-classifier }
  - click: { role: link, name: Version 1 }
  - read: { role: link, within: { role: cell, has_text: Source Run }, into: run }
