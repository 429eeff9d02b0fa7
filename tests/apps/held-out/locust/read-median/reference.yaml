steps:
  - open: "{{ base_url }}/"
  # A click soon after the page loads sometimes opens no dialog.
  - wait: 3s
  - click: { role: button, name: New }
    optional: true
  - click: { role: button, name: Start }
  - read: { role: cell, nth: 5, within: { role: row, has_text: /catalog }, as: number, into: median }
finally:
  - click: { role: button, name: Stop }
