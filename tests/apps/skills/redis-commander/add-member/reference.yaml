steps:
  - open: "{{ base_url }}/"
  - click: { role: treeitem, name: { matches: "^tags" } }
  - click: { role: button, name: Add New Member... }
  - fill: { css: "#addSetMemberName", value: "tag-{{ unique }}" }
  - click: { css: "#saveMemberButton" }
  - read: { role: cell, within: { css: "#itemData tbody" }, all: true, assert: true, into: members }
