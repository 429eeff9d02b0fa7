steps:
  - open: "{{ base_url }}/#/changes"
  - click: { text: Round the cart total, nth: 1 }
  - read: { css: .changedetails, into: change }
