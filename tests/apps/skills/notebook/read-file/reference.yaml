steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { text: notes.txt, count: 2 }
  - tab: newest
  - read: { css: .cm-content, into: content }
