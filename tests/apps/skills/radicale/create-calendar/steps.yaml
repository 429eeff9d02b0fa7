steps:
  - open: "{{ base_url }}/.web/"
  - fill: { placeholder: Username, value: admin }
  - fill: { placeholder: Password, value: "{{ password }}" }
  - click: { role: button, name: Next }
  - click: { role: link, name: Create new addressbook or calendar }
  - fill: { css: "#createcollectionscene [data-name=displayname]", value: "{{ title }} {{ unique }}" }
  - select: { css: "#createcollectionscene select", value: calendar }
  - click: { role: button, name: Create }
  - read: { css: "article [data-name=title]", all: true, into: titles }
