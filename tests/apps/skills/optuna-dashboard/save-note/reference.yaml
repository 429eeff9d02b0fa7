steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: search-ranking } }
  - click: { role: link, name: Note }
  - click: { css: main button, nth: -1 }
  - fill: { role: textbox, value: "Checked {{ unique }}" }
  - click: { role: button, name: Save }
  - click: { role: button, name: Close }
  - reload:
  - read: { css: main p, into: note }
