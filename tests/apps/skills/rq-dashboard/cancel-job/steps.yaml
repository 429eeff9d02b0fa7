steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: thumbnails }
  - read: { css: .job_id, nth: 1, into: cancelled }
  - click: { role: link, name: Cancel, nth: 1 }
  - click: { role: button, name: "Yes" }
  - wait: { text: "{{ cancelled }}", state: hidden }
  - read: { css: .job_id, all: true, into: left }
