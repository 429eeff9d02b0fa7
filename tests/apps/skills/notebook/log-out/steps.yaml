steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - wait: { text: totals.ipynb }
  - click: { role: button, name: Logout }
  - open: "{{ base_url }}/tree"
