steps:
  - open: "{{ base_url }}/"
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - fill: { placeholder: new_table_name, value: "probe{{ unique }}" }
  - click: { role: button, name: Create }
  - read: { role: link, within: { role: tablist }, all: true, into: tables }
