steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: { matches: Reset your password } }
  - read: { role: link, name: Choose a new password, frame: { css: iframe }, attribute: href, into: link }
