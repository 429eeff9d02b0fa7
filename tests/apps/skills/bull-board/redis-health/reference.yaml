steps:
  - open: "{{ base_url }}/"
  - click: { role: button, nth: 2, within: { role: banner } }
  - read: { css: ":scope > :last-child", within: { role: listitem, has_text: Version }, into: redis_version }
  - read: { role: listitem, has_text: Connected clients, as: number, into: clients }
