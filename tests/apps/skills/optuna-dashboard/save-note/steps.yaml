steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: search-ranking }
  - fill: { placeholder: { matches: ^Description about the study }, value: "Checked {{ unique }}" }
  - click: { role: button, name: Save }
  - wait: { role: alert, has_text: Success }
  - reload:
  - read: { placeholder: { matches: ^Description about the study }, into: note }
