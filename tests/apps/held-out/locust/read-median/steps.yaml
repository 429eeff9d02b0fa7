steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: New test }
    optional: true
  - click: { role: button, name: Start swarming }
  - read: { role: cell, nth: 5, within: { role: row, has_text: /catalog }, as: number, into: median }
finally:
  - click: { role: link, name: Stop }
