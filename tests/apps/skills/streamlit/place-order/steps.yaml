steps:
  - open: "{{ base_url }}/"
  - click: { text: New order }
  - fill: { role: textbox, within: { testid: stForm }, value: "Shop {{ unique }}" }
  - click: { text: Trail Mug, within: { testid: stForm } }
  - click: { role: option, name: Camp Stove }
  - fill: { role: spinbutton, value: 3 }
  - click: { text: Express }
  - click: { role: button, name: Place order }
  - read: { role: alert, into: confirmation }
