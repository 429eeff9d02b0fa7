steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Queued jobs, within: { role: row, has_text: reports } }
  - read: { css: "#jobs .description", all: true, into: jobs }
