steps:
  - open: "{{ base_url }}/"
  - fill: { label: Search, value: "{{ product }}" }
  - click: { css: "#search-go" }
  # The search is loose, so other products come up too.
  - click: { role: button, name: Add, within: { role: row, has_text: "{{ product }}" } }
  - click: { role: link, name: View cart }
  - read: { css: "#cart li", all: true, into: items }
  - read: { css: "#total", as: number, into: total }
