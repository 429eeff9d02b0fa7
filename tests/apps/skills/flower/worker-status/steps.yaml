steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Dashboard }
  - fill: { label: "Search:", value: "{{ worker }}" }
  - read: { css: .label, within: { role: row, has_text: "{{ worker }}" }, into: status }
  - read: { css: "#btn-processed", as: number, into: processed }
