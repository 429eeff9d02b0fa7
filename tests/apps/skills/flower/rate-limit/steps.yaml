steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: worker@shop }
  - click: { role: link, name: Limits }
  - fill: { role: textbox, nth: 1, within: { role: row, has_text: "{{ task }}" }, value: 100/m }
  - click: { role: button, name: Apply, within: { role: row, has_text: "{{ task }}" } }
  - read: { css: "#alert", into: message }
