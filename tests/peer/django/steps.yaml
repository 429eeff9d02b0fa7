steps:
  - open: "{{ base_url }}/admin/"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: link, name: Users }
  - fill: { css: "#searchbar", value: alice }
  - press: Enter
  - click: { role: link, name: alice }
  - read: { label: "Email address:", into: email }
