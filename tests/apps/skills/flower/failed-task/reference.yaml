steps:
  - open: "{{ base_url }}/"
  - click: { css: "a[href*=FAILURE]" }
  - click: { role: link, nth: 1, within: { role: row, has_text: shop.charge_card } }
  - read: { css: .badge, into: state }
  - read: { role: row, has_text: Exception, nth: 1, into: exception }
