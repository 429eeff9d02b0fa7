steps:
  - open: "{{ base_url }}/.web/"
  - fill: { placeholder: Username, value: admin }
  - fill: { placeholder: Password, value: "{{ password }}" }
  - click: { role: button, name: Next }
  - click: { role: link, name: Edit, within: { role: article, has_text: "{{ calendar }}" } }
  - fill: { css: "#editcollectionscene [data-name=description]", value: "Checked {{ unique }}" }
  - click: { role: button, name: Save }
  - read: { css: "[data-name=description]", within: { role: article, has_text: "{{ calendar }}" }, into: description }
