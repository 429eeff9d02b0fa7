# How to get there. A heal may edit this file.
steps:
  - open: "{{ base_url }}"
  # - fill: { label: Search, value: mug }
  # - click: { role: button, name: Go }
  # - read: { role: heading, nth: 1, into: headline }
