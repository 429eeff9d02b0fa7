steps:
  - open: "{{ base_url }}/"
  - click: { css: "#buttonCloseUpdateBrowser" }
    optional: true
  - click: { text: Builds, within: { css: .sidebar } }
  - click: { role: link, name: Workers }
  - read: { role: cell, column: WorkerName, all: true, into: workers }
