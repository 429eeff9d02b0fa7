steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Failed 2, nth: -1 }
  - wait: { role: button, name: Retry all }
  - read: { role: tabpanel, all: true, into: jobs }
