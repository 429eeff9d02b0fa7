steps:
  - open: "{{ base_url }}/"
  # A click soon after the page loads sometimes opens no dialog.
  - wait: 3s
  - click: { role: button, name: New }
    optional: true
  - click: { text: Start }
  - click: { role: tab, name: Failures }
  - read: { css: "tbody tr", all: true, into: failures }
finally:
  - click: { role: button, name: Stop }
