steps:
  - open: "{{ base_url }}/.web/"
  - fill: { placeholder: Username, value: admin }
  - fill: { placeholder: Password, value: "{{ password }}" }
  - click: { role: button, name: Next }
  - read: { css: "article [data-name=title]", all: true, into: titles }
  - click: { role: link, name: "Logout [admin]" }
  - wait: { placeholder: Username }
