steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: Reset your password } }
  - read: { role: link, name: Choose a new password, frame: { css: iframe.panel-html }, attribute: href, into: link }
