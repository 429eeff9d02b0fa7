steps:
  - open: "{{ base_url }}/"
  - fill: { label: username, value: admin }
  - fill: { label: password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - fill: { label: Title, value: "New Tents {{ unique }}" }
  - click: { role: button, name: Make slug }
  - read: { role: textbox, name: Slug, into: slug }
