steps:
  - open: "{{ base_url }}/"
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { role: link, name: orders }
  - click: { role: link, name: + Add column }
  - fill: { label: Column name, value: "note{{ unique }}" }
  - select: { label: Column type, value: TEXT }
  - click: { role: button, name: Add column }
  - read: { css: "#content tbody td:first-child", all: true, into: columns }
