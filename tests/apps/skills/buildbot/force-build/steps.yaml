steps:
  - open: "{{ base_url }}/#/builders"
  - click: { css: "#buttonCloseUpdateBrowser" }
    optional: true
  - click: { role: link, name: deploy }
  - click: { role: button, name: force }
  - fill: { label: "reason", value: "release {{ unique }}" }
  - click: { role: button, name: Start Build }
  - wait: { text: SUCCESS }
