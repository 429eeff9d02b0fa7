steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { text: notes.txt }
  - tab: newest
  - read: { css: .CodeMirror-code, into: content }
