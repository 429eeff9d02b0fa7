steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Queued jobs, within: { role: row, has_text: thumbnails } }
  - read: { css: .job_id, nth: 1, into: cancelled }
  - click: { role: link, name: Delete, nth: 1 }
  - click: { role: button, name: "Yes" }
  - wait: { text: "{{ cancelled }}", state: hidden }
  - read: { css: .job_id, all: true, into: left }
