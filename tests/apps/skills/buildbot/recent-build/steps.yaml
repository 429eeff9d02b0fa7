steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: unit-tests/1 }
  - read: { css: .panel-heading .label, into: result }
