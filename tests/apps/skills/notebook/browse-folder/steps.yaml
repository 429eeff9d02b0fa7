steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: link, name: reports }
  - read: { css: "#notebook_list .item_name", all: true, into: files }
