steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: "^Failed:" } }
  - click: { role: link, nth: 1, within: { role: row, has_text: shop.charge_card } }
  - read: { css: .label-important, into: state }
  - read: { role: row, has_text: Exception, nth: 1, into: exception }
