steps:
  - open: "{{ base_url }}/"
  - click: { text: { matches: delayed }, under: reports }
  - read: { role: cell, column: data, into: data }
  - read: { role: cell, column: opts, into: options }
