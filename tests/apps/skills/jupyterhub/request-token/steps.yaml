steps:
  - open: "{{ base_url }}/hub/login"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: Token }
  - fill: { label: Note, value: "monitor {{ unique }}" }
  - click: { role: button, name: Request new API token }
  - read: { css: "#token-result", into: token }
  - reload
finally:
  - click: { role: button, name: revoke, within: { role: row, has_text: "monitor {{ unique }}" } }
