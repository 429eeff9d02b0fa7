steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - open: "{{ base_url }}/notebooks/totals.ipynb"
  - wait: { css: ".jp-Notebook-ExecutionIndicator[data-status=idle]" }
    timeout: 30s
  - click: { role: menuitem, name: Run }
  - click: { text: Run All Cells }
  - read: { css: .jp-OutputArea-output, into: result }
