steps:
  - open: "{{ base_url }}/"
  - click: { text: { matches: "^local" }, within: { css: "#keyTree" } }
  - read: { role: row, has_text: Redis mode, into: mode }
  - read: { role: row, has_text: Role, into: role }
