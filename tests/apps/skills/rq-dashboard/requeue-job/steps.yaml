steps:
  - open: "{{ base_url }}/"
  - read: { css: .job_id, nth: -1, into: job }
  - click: { text: Requeue, within: { role: row, has_text: "{{ job }}" } }
  - click: { role: link, name: payments }
  - click: { role: link, name: » }
  - read: { css: "#jobs .job_id", all: true, into: waiting }
