steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Show Documentation Explorer }
  - click: { role: link, name: Query }
  - read: { css: .graphiql-doc-explorer-field-name, all: true, into: fields }
