steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: acme-logger }
  - click: { role: tab, name: Versions }
  - read: { testid: version-list-link, all: true, into: versions }
