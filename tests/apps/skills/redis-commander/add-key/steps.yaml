steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: "^local" } }
  - click: { role: button, name: Add New Key... }
  - fill: { css: "#keyValue", value: "note-{{ unique }}", typed: true }
  - click: { role: button, name: Save }
  - reload
  - read: { css: "#keyTree", assert: true, into: keys }
