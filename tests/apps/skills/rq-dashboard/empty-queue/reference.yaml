steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Queued jobs, within: { role: row, has_text: scratch } }
  - click: { css: "#empty-btn" }
  - click: { role: button, name: "Yes" }
  - read: { css: "#jobs tbody", assert: true, into: jobs }
