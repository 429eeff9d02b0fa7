steps:
  - open: "{{ base_url }}/"
  - click: { text: Your sign-in code }
  - read: { css: body, frame: { css: iframe }, into: body }
  - download: { role: button, name: Download email, into: file }
