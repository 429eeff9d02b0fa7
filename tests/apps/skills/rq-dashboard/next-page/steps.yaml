steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: emails }
  - click: { text: › }
  - read: { css: .job_id, all: true, into: ids }
