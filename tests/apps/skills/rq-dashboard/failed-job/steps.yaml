steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: failed }
  - read: { css: .exc_info, within: { role: row, has_text: "charge-{{ order }}" }, into: traceback }
