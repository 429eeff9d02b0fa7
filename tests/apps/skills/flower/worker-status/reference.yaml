steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Workers }
  - fill: { label: "Search:", value: "{{ worker }}" }
  - read: { css: .badge, within: { role: row, has_text: "{{ worker }}" }, into: status }
  - read: { css: "tfoot a", nth: 1, as: number, into: processed }
