steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: Admin }
  - click: { role: button, name: Add Users }
  - fill: { placeholder: usernames separated by lines, value: "guest-{{ unique }}" }
  - click: { role: button, name: Add Users, within: { role: dialog } }
  - read: { role: row, has_text: "guest-{{ unique }}", into: row }
finally:
  - click: { role: button, name: delete user, within: { role: row, has_text: "guest-{{ unique }}" } }
  - click: { css: "#delete-user-dialog .delete-button" }
