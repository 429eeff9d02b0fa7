steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: acme-logger }
  - click: { role: tab, name: Versions }
  - read: { css: .version-item a, all: true, into: versions }
