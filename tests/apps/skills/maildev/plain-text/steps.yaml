steps:
  - open: "{{ base_url }}/"
  - click: { text: Your order has shipped }
  - click: { text: Display }
  - click: { text: Plain Text }
  - read: { css: .panel-plain, into: body }
