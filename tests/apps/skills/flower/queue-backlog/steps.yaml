steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Broker }
  - read: { role: heading, name: { matches: "^Broker:" }, into: broker }
  - read: { role: cell, column: Messages, as: number, into: waiting }
