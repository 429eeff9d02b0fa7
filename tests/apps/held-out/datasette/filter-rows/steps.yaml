steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: products }
  - select: { css: "select[name=_filter_column]", value: price }
  - select: { css: "select[name=_filter_op]", value: ">" }
  - fill: { role: textbox, value: "50" }
  - click: { role: button, name: Apply }
  - read: { css: td.col-name, all: true, into: names }
