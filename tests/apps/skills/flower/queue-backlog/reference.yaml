steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Broker }
  - read: { css: caption, into: broker }
  - read: { role: cell, column: Messages, as: number, into: waiting }
