steps:
  - open: "{{ base_url }}/orders"
  - read:
      css: tbody tr
      all: true
      fields:
        id: { role: cell, nth: 1 }
        total: { role: cell, nth: 2, as: number }
      more: { click: { role: link, name: Next } }
      key: id # a new order pushes a row onto the next page, where it would be read again
      into: orders
