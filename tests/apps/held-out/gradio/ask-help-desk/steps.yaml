steps:
  - open: "{{ base_url }}/"
  - fill: { label: username, value: admin }
  - fill: { label: password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { role: button, name: Help }
  - fill: { placeholder: Ask about an order, value: "Where is order {{ order }}" }
  - press: Enter
  - read: { testid: bot, into: reply }
