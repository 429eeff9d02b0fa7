steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: shop }
  - click: { role: button, name: Run SQL }
  - read: { css: tbody tr, all: true, into: rows }
