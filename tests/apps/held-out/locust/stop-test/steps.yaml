steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: New test }
    optional: true
  - fill: { label: { matches: ^Host }, value: "http://{{ unique }}.shop.test" }
  - click: { role: button, name: Start swarming }
  - click: { css: .stop-button }
  - wait: { text: stopped }
  - read: { css: "#host_url", into: host }
  - read: { css: "#status_text", into: status }
