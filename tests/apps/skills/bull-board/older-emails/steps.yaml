steps:
  - open: "{{ base_url }}/"
  - click: { text: 14 completed }
  - click: { role: button, name: Next, nth: 1 }
  - wait: { text: "#1" }
  - read: { css: tbody tr, all: true, into: jobs }
