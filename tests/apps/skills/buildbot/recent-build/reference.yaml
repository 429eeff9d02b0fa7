steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: unit-tests/1 }
  - read: { css: .card-header .bb-badge-status, into: result }
