steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: reports }
  - wait: { role: heading, name: Jobs on reports }
  - read: { css: "#jobs .description", all: true, into: jobs }
