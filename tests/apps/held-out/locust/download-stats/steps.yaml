steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: New test }
    optional: true
  - click: { role: button, name: Start swarming }
  - wait: { role: cell, name: /checkout }
  - click: { text: Download Data }
  - download: { role: link, name: Download request statistics CSV, into: file }
finally:
  - click: { role: link, name: Stop }
