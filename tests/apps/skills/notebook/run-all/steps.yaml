steps:
  - open: "{{ base_url }}/"
  - fill: { label: "Password or token:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - open: "{{ base_url }}/notebooks/totals.ipynb"
  - wait: { css: .kernel_idle_icon }
    timeout: 30s
  - click: { role: link, name: Cell }
  - click: { text: Run All }
  - read: { css: .output_stdout, into: result }
