steps:
  - open: "{{ base_url }}/"
  - read: { role: heading, within: { css: .box, has_text: Version }, into: redis_version }
  - read: { role: heading, within: { css: .box, has_text: Connected clients }, as: number, into: clients }
