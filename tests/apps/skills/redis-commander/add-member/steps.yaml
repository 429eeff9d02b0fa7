steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: { matches: "^tags" } }
  - click: { role: button, name: Add New Member... }
  - fill: { css: "#addSetMemberName", value: "tag-{{ unique }}" }
  - click: { css: "#saveMemberButton" }
  - read: { role: cell, column: Member, all: true, assert: true, into: members }
