steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - read: { css: "#login_widget .navbar-text", into: who }
  - click: { role: button, name: Logout }
  - open: "{{ base_url }}/hub/home"
