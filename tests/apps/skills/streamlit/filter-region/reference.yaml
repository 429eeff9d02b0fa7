steps:
  - open: "{{ base_url }}/"
  - click: { role: combobox, name: Region }
  - click: { role: option, name: South }
  - wait: { text: Harbor Cafe, state: hidden }
  - read: { role: cell, column: Region, all: true, into: regions }
