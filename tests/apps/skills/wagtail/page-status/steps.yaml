steps:
  - open: "{{ base_url }}/admin/"
  - fill: { placeholder: Enter your username, value: admin }
  - fill: { placeholder: Enter password, value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - open: "{{ base_url }}/admin/pages/3/"
  - read: { css: .status-tag, within: { role: row, has_text: Winter sale }, into: status }
