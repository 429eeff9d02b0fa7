steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - fill: { placeholder: Name your server, value: "job-{{ unique }}" }
  - click: { role: button, name: Add New Server }
  - wait: { url: /user/admin/ }
  - read: { css: h1, into: heading }
finally:
  - open: "{{ base_url }}/hub/home"
  - click: { role: button, name: stop, within: { role: row, has_text: "job-{{ unique }}" } }
  - click: { role: button, name: delete, within: { role: row, has_text: "job-{{ unique }}" } }
