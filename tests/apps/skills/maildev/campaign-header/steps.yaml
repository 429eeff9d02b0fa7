steps:
  - open: "{{ base_url }}/"
  - click: { text: Welcome to Acme }
  - click: { role: link, name: { matches: Display } }
  - click: { role: link, name: { matches: Headers } }
  - read: { role: row, has_text: x-campaign, into: header }
