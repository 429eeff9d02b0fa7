steps:
  - open: "{{ base_url }}/"
  - click: { text: Guides }
  - click: { role: link, name: Installing }
  - read: { css: article pre, into: command }
