steps:
  - open: "{{ base_url }}/admin/"
  - fill: { css: "#id_username", value: admin }
  - fill: { css: "#id_password", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: link, name: Log out }
