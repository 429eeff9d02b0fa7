steps:
  - open: "{{ base_url }}/"
  - fill: { label: username, value: admin }
  - fill: { label: password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { text: Winter Gear Guide }
  - click: { text: Make slug }
  - read: { css: "textarea:disabled", into: slug }
