steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - wait: { text: totals.ipynb }
  - click: { role: menuitem, name: File }
  - click: { role: menuitem, name: Log Out }
  - open: "{{ base_url }}/tree"
