steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { css: "#new-dropdown-button" }
  - click: { text: Python 3 (ipykernel) }
  - tab: newest
  - wait: { css: .kernel_idle_icon }
    timeout: 30s
  - click: { css: .code_cell .CodeMirror }
  - press: "6"
  - press: "*"
  - press: "7"
  - click: { role: button, name: Run }
  - read: { css: .output_result, into: result }
