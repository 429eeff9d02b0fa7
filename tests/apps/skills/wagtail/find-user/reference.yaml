steps:
  - open: "{{ base_url }}/admin/"
  - fill: { placeholder: Enter your username, value: admin }
  - fill: { placeholder: Enter password, value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: button, name: Settings }
  - click: { role: link, name: Users }
  - fill: { label: Search term, value: "{{ user }}" }
  - press: Enter
  - read: { css: td.username, all: true, into: users }
