steps:
  - open: "{{ base_url }}/"
  - click: { text: motto }
  - fill: { role: textbox, within: { css: "#itemData" }, value: "Pack {{ unique }}" }
  - click: { role: button, name: Save }
  - open: "{{ base_url }}/"
  - click: { text: motto }
  - read: { role: textbox, within: { css: "#itemData" }, into: saved }
