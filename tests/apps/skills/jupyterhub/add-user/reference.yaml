steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: Admin }
  - click: { role: button, name: Add Users }
  - fill: { testid: user-textarea, value: "guest-{{ unique }}" }
  - click: { role: button, name: Add Users }
  - read: { role: row, has_text: "guest-{{ unique }}", into: row }
finally:
  - click: { role: button, name: Edit User, within: { role: row, has_text: "guest-{{ unique }}" } }
  - click: { role: button, name: Delete user }
