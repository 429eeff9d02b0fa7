steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: unit-tests/1 }
  - click: { role: tab, name: Build Properties }
  - read: { role: row, has_text: a1b2c3d4, nth: 1, into: revision }
  - read: { role: row, has_text: buildername, into: builder }
