steps:
  - open: "{{ base_url }}/"
  - click: { text: Docs }
  - click: { role: link, name: Query }
  - read: { css: .doc-explorer .field-name, all: true, into: fields }
