steps:
  - open: "{{ base_url }}/"
  # A click soon after the page loads sometimes opens no dialog.
  - wait: 3s
  - click: { role: button, name: New }
    optional: true
  - fill: { label: { matches: ^Number of users }, value: "{{ users }}" }
  - fill: { label: { matches: ^Ramp up }, value: "10" }
  - click: { role: button, name: Start }
  - wait: { text: running }
  - wait: 3s
  - read: { xpath: "//header//p[.='Users']/following-sibling::*", into: running }
finally:
  - click: { role: button, name: Stop }
