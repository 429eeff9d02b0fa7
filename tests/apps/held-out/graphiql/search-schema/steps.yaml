steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Open Documentation Explorer }
  - fill: { placeholder: Search Schema..., value: price }
  - click: { text: price }
  - read: { css: .doc-type-description, into: description }
