steps:
  - open: "{{ base_url }}/#/builders"
  - click: { css: "#buttonCloseUpdateBrowser" }
    optional: true
  - click: { role: link, name: lint }
  - click: { role: link, name: "1", within: { role: table } }
  - click: { role: button, name: Rebuild }
  - wait: { url: '/builds/([2-9]|\d\d+)$' }
  - read: { css: .breadcrumb, into: build }
