steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: Model registry }
  - click: { role: button, name: Close, within: { role: dialog } }
  - click: { text: price-regressor }
  - click: { role: button, name: Edit }
  - fill: { css: main textarea, value: "Reviewed {{ unique }}" }
  - click: { role: button, name: Save }
  - read: { css: .note-view-preview, into: description }
