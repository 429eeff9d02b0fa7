steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: price-forecast }
  - click: { role: link, within: { role: row, has_text: weekly } }
  - fill: { label: tag name, value: "check-{{ unique }}" }
  - fill: { label: tag value, value: passed }
  - click: { role: button, name: Add }
  - read: { role: row, has_text: "check-{{ unique }}", into: tag }
