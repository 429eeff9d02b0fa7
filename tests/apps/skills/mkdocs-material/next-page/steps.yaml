steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: ^Next } }
  - read: { css: article pre, into: command }
