steps:
  - open: "{{ base_url }}/"
  - click: { css: "[data-baseweb=select]", within: { testid: stSidebar } }
  - click: { role: option, name: South }
  - wait: { text: Harbor Cafe, state: hidden }
  - read: { role: cell, column: Region, all: true, into: regions }
