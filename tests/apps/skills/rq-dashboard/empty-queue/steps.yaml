steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: scratch }
  - click: { css: "#empty-btn" }
  - click: { role: button, name: "Yes" }
  - read: { css: "#jobs tbody", assert: true, into: jobs }
