steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Failed jobs, within: { role: row, has_text: payments } }
  - read: { css: .exc_info, within: { role: row, has_text: "charge-{{ order }}" }, into: traceback }
