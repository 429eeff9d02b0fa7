steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { text: reports, count: 2 }
  - read: { css: .jp-DirListing-itemText, all: true, into: files }
