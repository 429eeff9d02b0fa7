steps:
  - open: "{{ base_url }}/projects"
  - fill: { label: Name, value: "check-{{ unique }}" }
  - click: { role: button, name: Create }
  - read: { role: status, within: { role: listitem, has_text: "{{ unique }}" }, into: state }
finally:
  - open: "{{ base_url }}/projects"
  - click: { role: button, name: Delete, within: { role: listitem, has_text: "{{ unique }}" } }
  - wait: { role: listitem, has_text: "{{ unique }}", state: hidden }
