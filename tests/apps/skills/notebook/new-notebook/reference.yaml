steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: menuitem, name: New }
  - click: { text: Python 3 (ipykernel) }
  - tab: newest
  - wait: { css: ".jp-Notebook-ExecutionIndicator[data-status=idle]" }
    timeout: 30s
  - click: { css: .jp-CodeCell .cm-content }
  - press: "6"
  - press: "*"
  - press: "7"
  - click: { role: button, name: { matches: ^Run this cell } }
  - read: { css: .jp-OutputArea-output, into: result }
