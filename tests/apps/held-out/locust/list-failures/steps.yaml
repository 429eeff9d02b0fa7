steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: New test }
    optional: true
  - click: { text: Start swarming }
  - click: { role: link, name: Failures }
  - read: { css: "#errors tbody tr", all: true, into: failures }
finally:
  - click: { role: link, name: Stop }
