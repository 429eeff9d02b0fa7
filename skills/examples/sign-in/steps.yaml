steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Sign in }
  - fill: { label: Email, value: "{{ email }}" }
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Continue }
  - fill: { label: One-time code, value: "{{ totp_seed | totp }}" }
  - click: { role: button, name: Verify }
