steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Create }
  - fill: { label: Study name, value: "study-{{ unique }}" }
  - click: { role: button, name: Create, within: { role: dialog } }
  - wait: { role: dialog, state: hidden }
  - wait: { role: link, name: { matches: "study-{{ unique }}" } }
