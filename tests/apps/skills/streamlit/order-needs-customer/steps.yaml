steps:
  - open: "{{ base_url }}/"
  - click: { text: New order }
  - click: { role: button, name: Place order }
  - read: { css: .stAlert, into: message }
