steps:
  - open: "{{ base_url }}/"
  - click: { text: Your order has shipped }
  - click: { text: Plain Text }
  - read: { css: pre, into: body }
