steps:
  - open: "{{ base_url }}/"
  - click: { text: Your sign-in code }
  - read: { css: body, frame: { css: iframe.panel-html }, into: body }
  - download: { role: link, name: { matches: Download EML }, into: file }
