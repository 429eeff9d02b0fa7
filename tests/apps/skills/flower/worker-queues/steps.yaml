steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: worker@shop }
  - click: { role: link, name: Queues }
  - read: { css: "#tab-queues tbody td:first-child", all: true, into: queues }
