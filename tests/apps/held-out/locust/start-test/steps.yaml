steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: New test }
    optional: true
  - fill: { label: { matches: ^Number of users }, value: "{{ users }}" }
  - fill: { css: "#spawn_rate", value: "10" }
  - click: { role: button, name: Start swarming }
  - wait: { text: running }
  - wait: 3s
  - read: { css: "#userCount", into: running }
finally:
  - click: { role: link, name: Stop }
