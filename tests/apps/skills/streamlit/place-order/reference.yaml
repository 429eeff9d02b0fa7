steps:
  - open: "{{ base_url }}/"
  - click: { text: New order }
  - fill: { role: textbox, within: { testid: stForm }, value: "Shop {{ unique }}" }
  - click: { role: combobox, name: Product }
  - click: { role: option, name: Camp Stove }
  - fill: { role: spinbutton, value: 3 }
  - click: { text: Express }
  - click: { role: button, name: Place order }
  - read: { testid: stAlert, into: confirmation }
