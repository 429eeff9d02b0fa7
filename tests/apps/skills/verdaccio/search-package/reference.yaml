steps:
  - open: "{{ base_url }}/"
  # The search now matches only from the start of a name.
  - fill: { role: combobox, name: Search Packages, value: acme-logger }
  - click: { role: option, has_text: acme-logger }
  - read: { css: .markdown-body, into: readme }
