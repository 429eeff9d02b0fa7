steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: emails, within: { role: navigation } }
  - click: { role: link, name: COMPLETED COMPLETED 14 }
  - click: { role: button, name: Next page }
  - wait: { role: link, name: "#1 __default__" }
  - read: { role: tabpanel, all: true, into: jobs }
