steps:
  - open: "{{ base_url }}/"
  # A click soon after the page loads sometimes opens no dialog.
  - wait: 3s
  - click: { role: button, name: New }
    optional: true
  - fill: { label: { matches: ^Host }, value: "http://{{ unique }}.shop.test" }
  - click: { role: button, name: Start }
  - click: { role: button, name: Stop }
  - wait: { text: stopped }
  - read: { xpath: "//header//p[.='Host']/following-sibling::*", into: host }
  - read: { xpath: "//header//p[.='Status']/following-sibling::*", into: status }
