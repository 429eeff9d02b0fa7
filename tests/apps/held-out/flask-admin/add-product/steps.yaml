steps:
  - open: "{{ base_url }}/admin/"
  - click: { role: link, name: Product }
  - click: { role: link, name: Create }
  - fill: { label: Name *, value: "Lantern {{ unique }}" }
  - fill: { label: Department, value: Light }
  - fill: { label: Price, value: "35" }
  - click: { role: button, name: Save }
  - read: { css: 'td[data-title="Name"]', all: true, into: names }
