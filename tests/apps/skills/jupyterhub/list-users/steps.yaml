steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: Admin }
  - read: { css: td.name-col, all: true, into: users }
