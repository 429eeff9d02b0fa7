steps:
  - open: "{{ base_url }}/admin/"
  - fill: { placeholder: Enter your username, value: admin }
  - fill: { placeholder: Enter password, value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - fill: { role: textbox, name: Search, value: "{{ term }}" }
  - press: Enter
  - read: { css: .listing .title-wrapper a, all: true, into: titles }
