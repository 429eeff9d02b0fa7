steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Failed jobs, within: { role: row, has_text: payments } }
  - read: { css: .job_id, nth: -1, into: job }
  - click: { text: Requeue, within: { role: row, has_text: "{{ job }}" } }
  - select: { role: combobox, name: Registry name, value: queued }
  - wait: { url: /queued/ }
  - select: { role: combobox, name: Job Sort Order, value: Descending }
  - read: { css: "#jobs .job_id", all: true, into: waiting }
