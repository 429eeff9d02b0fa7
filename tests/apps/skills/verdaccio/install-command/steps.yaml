steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: date-helpers }
  - read: { testid: installListItem-npm, into: command }
