steps:
  - open: "{{ base_url }}/admin/"
  - click: { role: link, name: Product }
  - click: { role: link, name: Add Filter }
  - click: { text: Department, within: { css: .field-filters } }
  - fill: { css: input.filter-val, value: Shelter }
  - click: { role: button, name: Apply }
  - read: { css: td.col-name, all: true, into: names }
