steps:
  - open: "{{ base_url }}/"
  - wait: { role: heading, name: Queues }
  - read: { css: td.narrow, within: { role: row, has_text: emails }, as: number, into: waiting }
