steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Create new study }
  - click: { role: menuitem, name: Single-objective }
  - fill: { label: Study name, value: "study-{{ unique }}" }
  - click: { role: button, name: Create }
  - wait: { role: dialog, state: hidden }
  - wait: { role: link, name: "study-{{ unique }}" }
