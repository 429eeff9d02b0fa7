steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Show Documentation Explorer }
  - fill: { role: combobox, value: price }
  - click: { role: option, has_text: price }
  - read: { css: .graphiql-markdown-description, into: description }
