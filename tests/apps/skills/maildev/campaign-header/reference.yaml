steps:
  - open: "{{ base_url }}/"
  - click: { text: Welcome to Acme }
  - click: { role: button, name: Headers }
  - read: { role: row, has_text: x-campaign, into: header }
