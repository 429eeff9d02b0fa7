steps:
  - open: "{{ base_url }}/admin/"
  - click: { role: link, name: Product }
  - click: { css: .fa-pencil, within: { role: row, has_text: Tarp } }
  - fill: { css: "#name", value: "Tarp {{ unique }}" }
  - click: { role: button, name: Save }
  - click: { css: 'a[title="View Record"]', within: { role: row, has_text: Tarp } }
  - read: { role: table, into: details }
