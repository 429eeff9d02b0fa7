steps:
  - open: "{{ base_url }}/"
  - fill: { role: textbox, name: Search Packages, value: logger }
  - click: { role: option, name: acme-logger }
  - read: { css: .markdown-body, into: readme }
