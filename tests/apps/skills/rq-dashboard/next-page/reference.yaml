# A page now holds 8 jobs, where the contract counts on 5.
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, column: Queued jobs, within: { role: row, has_text: emails } }
  - fill: { css: "#select-per-page", value: 5 }
  - press: Tab
  - wait: { url: /queued/5/ }
  - click: { text: › }
  - read: { css: .job_id, all: true, into: ids }
