steps:
  - open: "{{ base_url }}/"
  - click: { text: Models }
  - click: { text: price-regressor }
  - click: { role: button, name: "icon: form" }
  - fill: { css: textarea, value: "Reviewed {{ unique }}" }
  - click: { role: button, name: Save }
  - read: { css: .note-view-preview, into: description }
