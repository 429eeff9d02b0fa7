steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: Admin }
  - click: { role: button, name: start server, within: { role: row, has_text: "{{ user }}" } }
  - wait: { role: button, name: stop server, within: { role: row, has_text: "{{ user }}" } }
  - read: { role: row, has_text: "{{ user }}", into: row }
finally:
  - click: { role: button, name: stop server, within: { role: row, has_text: "{{ user }}" } }
