steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Failed 2, nth: -1 }
  - wait: { text: { matches: "^Error: " }, nth: 2 }
  - read: { role: tabpanel, all: true, into: jobs }
