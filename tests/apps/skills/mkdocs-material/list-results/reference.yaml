steps:
  - open: "{{ base_url }}/"
  - click: { role: textbox, name: search }
  # The index loads once the field has the focus.
  - wait: 1s
  - fill: { role: textbox, name: search, value: quota, typed: true }
  - read: { css: ".md-search-result__article :is(h1, h2)", all: true, into: titles }
